//! The cards of one header, in order.

use foldhash::HashMap;

use super::card::Card;
use super::value::Value;
use super::{CARD, padding_size};
use crate::Result;

/// The cards before `END`.
#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    pub cards: Vec<Card>,
}

impl Header {
    /// Reads a whole number of card images.
    pub fn parse(mut images: &[u8]) -> Self {
        let mut cards = Vec::new();
        while images.len() >= CARD {
            let card = Card::parse(images);
            images = &images[card.bytes.len()..];
            cards.push(card);
        }
        Self { cards }
    }

    /// The card images, without `END`.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.cards.iter().flat_map(|card| &card.bytes).copied().collect()
    }

    /// The `END` card and the rest of its record, as the standard has them.
    pub fn ending(&self) -> Vec<u8> {
        let size: usize = self.cards.iter().map(|card| card.bytes.len()).sum();
        let mut ending = b"END".to_vec();
        ending.resize(CARD + padding_size((size + CARD) as u64), b' ');
        ending
    }

    /// The card images and their ending.
    pub fn to_records(&self) -> Vec<u8> {
        [self.to_bytes(), self.ending()].concat()
    }

    /// The first card of each keyword, which is the one that counts.
    pub fn index(&self) -> HashMap<&str, &Card> {
        self.cards.iter().rev().map(|card| (card.keyword.as_str(), card)).collect()
    }

    pub fn get(&self, keyword: &str) -> Option<&Value> {
        self.cards.iter().find(|card| card.keyword == keyword).map(|card| &card.value)
    }

    /// A card with this value: the first of `keyword` as it is, or else a new one with its comment.
    pub fn card_for(&self, keyword: &str, value: &Value) -> Result<Card> {
        match self.cards.iter().find(|card| card.keyword == keyword) {
            Some(card) if card.value == *value => Ok(card.clone()),
            old => Card::new(keyword, value, old.map_or("", |card| &card.comment)),
        }
    }

    /// Leaves one card of `keyword`, with this value, in the place and with the comment of the first.
    pub fn set(&mut self, keyword: &str, value: &Value) -> Result<()> {
        let place = self.cards.iter().position(|card| card.keyword == keyword);
        let card = self.card_for(keyword, value)?;
        self.remove(keyword);
        self.cards.insert(place.unwrap_or(self.cards.len()), card);
        Ok(())
    }

    pub fn remove(&mut self, keyword: &str) {
        self.cards.retain(|card| card.keyword != keyword);
    }
}
