//! One GET of an object: its address, redirects, and refusals.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::{ArcSwap, ArcSwapOption};
use ureq::Body;
use ureq::http::{Response, StatusCode};
use url::Url;

use super::failure::{Attempt, Failure};
use super::network::{Network, variable};
use super::s3::S3;
use crate::{ErrorKind, Result};

const MOST_REDIRECTS: usize = 10;

pub(super) type Reply = Response<Body>;

/// The value of a header, if it is plain text.
pub(super) fn header<'a>(reply: &'a Reply, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

enum Address {
    Http(Url),
    S3(ArcSwap<S3>),
}

/// Sends the requests for one object. It holds no lock, which a `fork()` could copy while held.
pub(super) struct Client {
    address: Address,
    /// Where redirects led last time.
    shortcut: ArcSwapOption<Url>,
    pub(super) network: Arc<Network>,
}

impl Client {
    pub(super) fn new(url: &str) -> Result<Self> {
        let address = match url.split_once("://") {
            Some((scheme, place)) if scheme.eq_ignore_ascii_case("s3") => {
                Address::S3(ArcSwap::from_pointee(S3::new(place, &variable)?))
            }
            _ => Address::Http(url.parse().map_err(|cause| {
                ErrorKind::InvalidArgument.because(format_args!("not a valid URL: {cause}"))
            })?),
        };
        Ok(Self { address, shortcut: None.into(), network: Network::new(&variable)?.into() })
    }

    /// The client for `path` from this object's folder. No part of `path` is `.` or `..`.
    pub(super) fn beside(&self, path: &[&str]) -> Self {
        let address = match &self.address {
            Address::S3(object) => Address::S3(ArcSwap::from_pointee(object.load().beside(path))),
            Address::Http(url) => {
                let mut url = url.clone();
                url.set_query(None);
                if let Ok(mut segments) = url.path_segments_mut() {
                    segments.pop().extend(path);
                }
                Address::Http(url)
            }
        };
        Self { address, shortcut: None.into(), network: self.network.clone() }
    }

    /// Gives a reply that [`is_answer`].
    pub(super) fn get(&self, headers: &[(&str, &str)]) -> Attempt<Reply> {
        if let Some(url) = self.shortcut.load_full() {
            match self.send(&url, headers) {
                Ok(reply) if is_answer(&reply) => return Ok(reply),
                // Such an address is often signed, and expires.
                _ => self.shortcut.store(None),
            }
        }
        match &self.address {
            Address::Http(url) => self.follow(url.clone(), self.send(url, headers)?, headers),
            Address::S3(object) => self.get_from_s3(object, headers),
        }
    }

    fn get_from_s3(&self, known: &ArcSwap<S3>, headers: &[(&str, &str)]) -> Attempt<Reply> {
        // One for the region, and one for the credentials.
        let mut corrections = 0..2;
        loop {
            let object = known.load_full();
            let url = object.url()?;
            let mut reply = self.send(&url, headers)?;
            if is_answer(&reply) {
                return Ok(reply);
            }
            let text = start_of_body(&mut reply);
            let region = header(&reply, "x-amz-bucket-region").or(element(&text, "Region"));
            if matches!(reply.status().as_u16(), 301 | 307 | 400 | 403)
                && let Some(corrected) = object.corrected(region, &variable)
                && corrections.next().is_some()
            {
                known.store(corrected.into());
            } else if location(&reply).is_some() {
                return self.follow(url, reply, headers);
            } else {
                let note = match (reply.status().as_u16(), object.is_signed()) {
                    (403, false) => "; the request was anonymous",
                    (400 | 403, true) => "; for public data, set AWS_NO_SIGN_REQUEST=yes",
                    _ => "",
                };
                return Err(refusal(&reply, &text, note));
            }
        }
    }

    /// Goes where `reply`, which came from `url`, leads.
    fn follow(&self, mut url: Url, mut reply: Reply, headers: &[(&str, &str)]) -> Attempt<Reply> {
        for redirects in 0..=MOST_REDIRECTS {
            if is_answer(&reply) {
                if redirects > 0 {
                    self.shortcut.store(Some(url.into()));
                }
                return Ok(reply);
            }
            let text = start_of_body(&mut reply);
            let location = location(&reply).ok_or_else(|| refusal(&reply, &text, ""))?;
            url = redirected(&url, location)?;
            reply = self.send(&url, headers)?;
        }
        Err(Failure::protocol("the server redirects without end"))
    }

    fn send(&self, url: &Url, headers: &[(&str, &str)]) -> Attempt<Reply> {
        let request = self.network.agent(url)?.get(url.as_str());
        Ok(headers.iter().fold(request, |all, &(name, value)| all.header(name, value)).call()?)
    }
}

/// Whether `reply` is about the object: it has its bytes, or says that they are not as expected.
fn is_answer(reply: &Reply) -> bool {
    matches!(
        reply.status(),
        StatusCode::OK
            | StatusCode::PARTIAL_CONTENT
            | StatusCode::PRECONDITION_FAILED
            | StatusCode::RANGE_NOT_SATISFIABLE
    )
}

fn location(reply: &Reply) -> Option<&[u8]> {
    Some(reply.headers().get("location").filter(|_| reply.status().is_redirection())?.as_bytes())
}

/// Where a redirect from `from` leads, less the credentials that were sent there.
fn redirected(from: &Url, location: &[u8]) -> Attempt<Url> {
    let mut from = from.clone();
    let _ = (from.set_username(""), from.set_password(None));
    let to = from.join(&String::from_utf8_lossy(location)).ok();
    let mut to = to.filter(|to| matches!(to.scheme(), "http" | "https")).ok_or_else(|| {
        Failure::protocol("the server redirects to something other than an HTTP address")
    })?;
    if from.scheme() == "https" && to.scheme() == "http" {
        return Err(Failure::protocol("the server redirects from https to http, which is refused"));
    }
    // Many servers copy the query into the new address, and with it a signature and session token.
    let signature = |url: &Url| {
        url.query_pairs().find(|(name, _)| name == "X-Amz-Signature").map(|pair| pair.1.to_string())
    };
    if signature(&from).is_some_and(|sent| signature(&to) == Some(sent)) {
        let pairs = to.query().unwrap_or_default().split('&');
        let kept = pairs.filter(|pair| !pair.starts_with("X-Amz-")).collect::<Vec<_>>().join("&");
        to.set_query(Some(&*kept).filter(|kept| !kept.is_empty()));
    }
    Ok(to)
}

/// Reading a short body to its end also frees the connection for the next request.
fn start_of_body(reply: &mut Reply) -> String {
    let mut bytes = Vec::new();
    // The status is the news, whether or not its explanation arrives.
    let _ = reply.body_mut().as_reader().take(16 << 10).read_to_end(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The one word in an element of S3's error document. Its sentences may quote the credentials.
fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let word = text.split_once(&format!("<{name}>"))?.1.split_once('<')?.0;
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    (is_plain && word.len() < 64).then_some(word)
}

fn refusal(reply: &Reply, text: &str, note: &str) -> Failure {
    let code = element(text, "Code").map(|code| format!(" ({code})")).unwrap_or_default();
    let wait = header(reply, "retry-after").and_then(|seconds| seconds.parse().ok());
    Failure::refusal(reply.status(), &(code + note), Duration::from_secs(wait.unwrap_or(0)))
}
