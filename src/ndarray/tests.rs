//! Tiles against a naive reference that shares no code with the reader.

use std::sync::Arc;

use fastrand::Rng;
use half::f16;
use strum::VariantArray;

use super::*;
use crate::ErrorKind;
use crate::codec::Codec;
use crate::file::{File, Placement};

#[derive(Clone, Copy, Debug)]
enum Value {
    Integer(i128),
    Float(f64),
}

fn integer_range(number: Number) -> Option<(i128, i128)> {
    let bits = 8 * number.size() as u32;
    match number.name() {
        name if name.starts_with("uint") => Some((0, (1 << bits) - 1)),
        name if name.starts_with("int") => Some((-1 << (bits - 1), (1 << (bits - 1)) - 1)),
        _ => None,
    }
}

/// The parts of one little-endian element.
fn decode(number: Number, bytes: &[u8]) -> Vec<Value> {
    let part = |bytes: &[u8]| {
        let raw = bytes.iter().rev().fold(0, |raw, &byte| raw << 8 | i128::from(byte));
        match (integer_range(number), bytes.len()) {
            (Some((low, high)), _) => Value::Integer(if raw > high { raw + 2 * low } else { raw }),
            (None, 1) => Value::Integer((raw != 0).into()),
            (None, 2) => Value::Float(f16::from_bits(raw as u16).to_f64_const()),
            (None, 4) => Value::Float(f32::from_bits(raw as u32).into()),
            (None, _) => Value::Float(f64::from_bits(raw as u64)),
        }
    };
    bytes.chunks(number.part_size()).map(part).collect()
}

/// One part converted by the documented rules, and whether it overflowed.
fn convert(value: Value, to: Number) -> (Value, bool) {
    let float = match value {
        Value::Integer(integer) => integer as f64,
        Value::Float(float) => float,
    };
    if let Some((low, high)) = integer_range(to) {
        let (cut, floor, ceiling) = match value {
            Value::Integer(integer) => (integer, integer, integer),
            Value::Float(_) => (float as i128, float.floor() as i128, float.ceil() as i128),
        };
        return (Value::Integer(cut.clamp(low, high)), floor < low || ceiling > high);
    }
    let (max, rounded) = match (to.part_size(), value) {
        (1, _) => return (Value::Integer((float != 0.0).into()), false),
        (2, _) => {
            let step = float.abs().log2().floor().clamp(-14.0, 15.0).exp2() / 1024.0;
            (65504.0, (float / step).round_ties_even() * step)
        }
        (4, Value::Integer(integer)) => (f32::MAX.into(), (integer as f32).into()),
        (4, _) => (f32::MAX.into(), (float as f32).into()),
        _ => (f64::MAX, float),
    };
    let overflows = float.is_finite() && float.abs() > max;
    (Value::Float(if overflows { float * f64::INFINITY } else { rounded }), overflows)
}

/// The stored elements of a tile, one by one, each made little-endian.
fn naive_tile(form: &Form, bytes: &[u8], origin: &[u64], shape: &[u64]) -> Vec<u8> {
    fn push(datatype: &Datatype, order: ByteOrder, mut bytes: &[u8], out: &mut Vec<u8>) {
        let unit = match datatype {
            Datatype::Number(number) if order == ByteOrder::Big => number.part_size(),
            Datatype::Ucs4(_) if order == ByteOrder::Big => 4,
            Datatype::Record(fields) => {
                for field in fields {
                    for _ in 0..field.shape.iter().product() {
                        let element = bytes.split_off(..field.datatype.size() as usize).unwrap();
                        push(&field.datatype, field.byteorder, element, out);
                    }
                }
                return;
            }
            _ => 1,
        };
        out.extend(bytes.chunks(unit).flat_map(|unit| unit.iter().rev()));
    }
    let (size, mut out) = (form.datatype.size(), Vec::new());
    for mut rest in 0..shape.iter().product() {
        let (mut position, mut packed) = (form.offset as i64, size as i64);
        for axis in (0..shape.len()).rev() {
            let stride = form.strides.as_ref().map_or(packed, |strides| strides[axis]);
            position += stride * (origin[axis] + rest % shape[axis]) as i64;
            rest /= shape[axis];
            packed *= form.shape[axis] as i64;
        }
        push(
            &form.datatype,
            form.byteorder,
            &bytes[position as usize..][..size as usize],
            &mut out,
        );
    }
    out
}

fn random_order(rng: &mut Rng) -> ByteOrder {
    if rng.bool() { ByteOrder::Big } else { ByteOrder::Little }
}

fn random_datatype(rng: &mut Rng, depth: u32) -> Datatype {
    match rng.u8(0..if depth < 2 { 6 } else { 4 }) {
        0 => Datatype::Ascii(rng.u64(0..6)),
        1 => Datatype::Ucs4(rng.u64(0..4)),
        2 | 3 => (*rng.choice(Number::VARIANTS).unwrap()).into(),
        _ => Datatype::Record(
            (0..rng.u8(1..5))
                .map(|_| Field {
                    name: None,
                    datatype: random_datatype(rng, depth + 1),
                    byteorder: random_order(rng),
                    shape: (0..rng.u8(0..2)).map(|_| rng.u64(0..4)).collect(),
                })
                .collect(),
        ),
    }
}

/// A view with permuted, stepped and reversed axes, and random bytes for it.
fn random_view(rng: &mut Rng, datatype: Datatype, shape: Vec<u64>) -> (Form, Vec<u8>) {
    let mut form = Form { byteorder: random_order(rng), ..Form::packed(datatype, shape) };
    form.offset = rng.u64(0..9);
    let mut size = form.offset + form.packed_size();
    if rng.u8(0..4) > 0 {
        let mut axes: Vec<_> = (0..form.shape.len()).rev().collect();
        if rng.bool() {
            rng.shuffle(&mut axes);
        }
        let (mut strides, mut reach) = (vec![0; axes.len()], form.datatype.size());
        for axis in axes {
            reach += if rng.u8(0..4) == 0 { rng.u64(1..10) } else { 0 };
            strides[axis] = reach as i64;
            if rng.u8(0..4) == 0 {
                strides[axis] *= -1;
                form.offset += reach * form.shape[axis].saturating_sub(1);
            }
            reach *= form.shape[axis].max(1);
        }
        (form.strides, size) = (Some(strides), reach + 8);
    }
    let mut bytes = vec![0; size as usize];
    rng.fill(&mut bytes);
    (form, bytes)
}

fn random_shape(rng: &mut Rng) -> Vec<u64> {
    let dimensions = rng.usize(0..6);
    let longest = [1, 3000, 70, 14, 7, 5][dimensions];
    (0..dimensions).map(|_| rng.u64(1..=longest)).collect()
}

fn random_tile(rng: &mut Rng, shape: &[u64]) -> (Vec<u64>, Vec<u64>) {
    let axis = |&length: &u64| {
        let first = if rng.bool() { 0 } else { rng.u64(0..length) };
        (first, if rng.bool() { length - first } else { rng.u64(0..=length - first) })
    };
    shape.iter().map(axis).unzip()
}

fn assert_converted(array: &Array, bytes: &[u8], origin: &[u64], shape: &[u64], to: Number) {
    let Datatype::Number(from) = array.form.datatype else { unreachable!() };
    let reader = array.reader().unwrap();
    let (got, fit) = reader.tile(origin, shape, Some(to)).unwrap().to_vec::<u8>().unwrap();
    let stored = naive_tile(&array.form, bytes, origin, shape);
    assert_eq!(got.len() / to.size(), stored.len() / from.size());
    let mut overflows = false;
    for (stored, got) in stored.chunks(from.size()).zip(got.chunks(to.size())) {
        let parts = decode(from, stored).into_iter().chain([Value::Float(0.0)]);
        for (part, got) in parts.zip(decode(to, got)) {
            let (expected, overflow) = convert(part, to);
            overflows |= overflow;
            let is_same = match (expected, got) {
                (Value::Integer(a), Value::Integer(b)) => a == b,
                (Value::Float(a), Value::Float(b)) => {
                    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
                }
                _ => false,
            };
            assert!(
                is_same,
                "{part:?} as {to:?} is {expected:?}, not {got:?}, in {:?}",
                array.form
            );
        }
    }
    assert_eq!(fit == Fit::Overflow, overflows, "{:?} as {to:?}", array.form);
    if from != to && !got.is_empty() {
        let first = with_element!(to, T => bytemuck::bytes_of(&reader.element::<T>(origin).unwrap().0).to_vec());
        assert_eq!(
            format!("{:?}", decode(to, &first)),
            format!("{:?}", decode(to, &got[..to.size()]))
        );
    }
}

fn convertible_pairs() -> impl Iterator<Item = (Number, Number)> {
    let pairs = Number::VARIANTS
        .iter()
        .flat_map(|&from| Number::VARIANTS.iter().map(move |&to| (from, to)));
    pairs.filter(|(from, to)| to.is_complex() || !from.is_complex())
}

#[test]
fn tiles_of_every_pair_of_numbers_match_the_reference() {
    let mut rng = Rng::with_seed(1);
    for (from, to) in convertible_pairs().flat_map(|pair| [pair; 12]) {
        let shape = random_shape(&mut rng);
        let (origin, tile) = random_tile(&mut rng, &shape);
        let (form, bytes) = random_view(&mut rng, from.into(), shape);
        assert_converted(&Array::new(form, bytes.clone()), &bytes, &origin, &tile, to);
    }
}

#[test]
fn values_at_the_edges_of_each_type_match_the_reference() {
    let powers = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].map(|bits| 2f64.powi(bits));
    let mut edges = vec![0.0, 0.5, 65504.0, 65505.0, 1.0 + 2f64.powi(-11) + 2f64.powi(-40)];
    edges.extend([f32::MAX.into(), f64::from(f32::MAX).next_up(), f64::INFINITY, f64::NAN]);
    edges.extend(
        powers.iter().flat_map(|p| [p - 1.0, p - 0.5, p.next_down(), *p, p + 0.5, p + 1.0]),
    );
    for (from, to) in convertible_pairs() {
        for edge in edges.iter().flat_map(|&edge| [edge, -edge]) {
            // Long enough for the vector loop; one value, so that each one's flag is seen.
            let bytes =
                with_element!(from, T => bytemuck::bytes_of(&edge.cast::<T>().0).repeat(33));
            assert_converted(
                &Array::new(Form::packed(from, [33]), bytes.clone()),
                &bytes,
                &[0],
                &[33],
                to,
            );
        }
    }
}

#[test]
fn tiles_of_text_and_records_match_the_reference() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..600 {
        let (shape, datatype) = (random_shape(&mut rng), random_datatype(&mut rng, 0));
        let (origin, tile) = random_tile(&mut rng, &shape);
        let (form, bytes) = random_view(&mut rng, datatype, shape);
        let expected = naive_tile(&form, &bytes, &origin, &tile);
        let array = Array::new(form, bytes);
        let got = array.reader().unwrap().tile(&origin, &tile, None).unwrap().to_vec::<u8>();
        assert!(got.unwrap().0 == expected, "{:?} at {origin:?}, {tile:?}", array.form);
    }
}

#[test]
fn threaded_and_compressed_reads_match_the_reference() {
    let mut rng = Rng::with_seed(3);
    for shape in [vec![600_000], vec![3, 200_000], vec![2, 400, 700], vec![700, 800]] {
        let (form, bytes) = random_view(&mut rng, Number::Complex128.into(), shape.clone());
        let plain = Array::new(form.clone(), bytes.clone());
        let mut file = File::new();
        file.set_array("a", &plain, Placement::Compressed(Some(Codec::Lz4))).unwrap();
        let written = File::from_bytes(file.to_bytes().unwrap());
        let corner: Vec<_> = shape.iter().map(|&length| length.min(3)).collect();
        let origin = vec![0; shape.len()];
        for array in [plain, written.array("a").unwrap()] {
            for tile in [&corner, &shape] {
                let got = array.reader().unwrap().tile(&origin, tile, None).unwrap().to_vec::<u8>();
                assert!(got.unwrap().0 == naive_tile(&form, &bytes, &origin, tile), "{form:?}");
            }
        }
    }
}

#[test]
fn views_and_tiles_out_of_bounds_are_refused() {
    let block = Arc::new(crate::block::Block::new(vec![0; 24]));
    let kind = |shape: &[u64], strides: Option<&[i64]>, offset, origin: &[u64], tile: &[u64]| {
        let form =
            Form { strides: strides.map(Vec::from), offset, ..Form::packed(Number::Int16, shape) };
        Array::over(form, block.clone()).read_tile::<i16>(origin, tile).err().map(|e| e.kind())
    };
    let outside = Some(ErrorKind::OutOfBounds);
    assert_eq!(kind(&[3, 4], None, 0, &[2, 3], &[1, 1]), None);
    assert_eq!(kind(&[3, 4], None, 0, &[3, 4], &[0, 0]), None);
    assert_eq!(kind(&[3, 4], None, 0, &[2, 3], &[1, 2]), outside);
    assert_eq!(kind(&[3, 4], None, 0, &[u64::MAX, 0], &[2, 1]), outside);
    assert_eq!(kind(&[3, 4], None, 1, &[0, 0], &[1, 1]), outside);
    assert_eq!(kind(&[3, 4], Some(&[-8, 2]), 15, &[0, 0], &[1, 1]), outside);
    assert_eq!(kind(&[3, 4], Some(&[i64::MIN, 2]), 0, &[0, 0], &[1, 1]), outside);
    assert_eq!(kind(&[1 << 32, 1 << 31], None, 0, &[0, 0], &[1, 1]), outside);
    assert_eq!(kind(&[1 << 62, 1 << 62, 0], None, 0, &[0; 3], &[1 << 62, 1 << 62, 0]), None);
}

#[test]
fn a_large_read_into_used_memory_at_any_alignment_is_whole() {
    let values: Vec<u32> = (0..3_200_003).map(|n| n * 7).collect();
    let array = Array::from_vec([values.len() as u64], values.clone()).unwrap();
    let read = array.reader().unwrap().all(Some(Number::Uint64)).unwrap();
    let mut out = vec![0xff; read.size() + 4];
    assert_eq!(read.fill(&mut out[3..][..read.size()]), Ok(Fit::InRange));
    let (got, after) = out[3..].as_chunks::<8>();
    assert!(got.iter().zip(values).all(|(&got, value)| u64::from_ne_bytes(got) == value.into()));
    assert_eq!((&out[..3], after), (&[0xff; 3][..], &[0xff][..]));
}
