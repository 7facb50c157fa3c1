//! `limits JOB [NAME=VALUE...]`: a worker, as `timing.py` describes it, that times the part of a
//! workload which no library can avoid. It calls the crates directly, not our code around them.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use asdf::parallel;
use memmap2::{Advice, Mmap, MmapMut};
use sirocco::{Format, deflate, inflate};

const LZ4_CHUNK: usize = 4 << 20;
const HUGE_PAGE: usize = 2 << 20;
/// glibc hands out a freed buffer of this size again, with no page faults.
const MALLOC_REUSES_BELOW: usize = 32 << 20;

type Line = [u8; 64];

struct Settings(HashMap<String, String>);

impl Settings {
    fn number(&self, name: &str) -> usize {
        self.0.get(name).map_or(0, |text| text.parse().expect("a number"))
    }

    fn map_file(&self) -> Mmap {
        let file = File::open(&self.0["file"]).expect("the input opens");
        // SAFETY: nothing changes the benchmark's inputs once they are written.
        unsafe { Mmap::map(&file) }.expect("the input maps")
    }
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let job: fn(&Settings) -> Duration = match arguments.next().as_deref() {
        Some("bandwidth") => bandwidth,
        Some("fetch") => fetch,
        Some("md5") => md5,
        Some("decode") => decode,
        Some("encode") => encode,
        _ => return eprintln!("`make bench` runs this program"),
    };
    let pairs =
        arguments.filter_map(|pair| pair.split_once('=').map(|(k, v)| (k.into(), v.into())));
    let settings = Settings(pairs.collect());
    println!("ready");
    for _ in io::stdin().lines() {
        println!("{} -", job(&settings).as_secs_f64());
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn on_all_cores<I: Iterator + Send>(items: I, work: impl Fn(I::Item) + Sync) {
    let done = parallel::for_each(items, |item| {
        work(item);
        Ok(())
    });
    done.expect("the work cannot fail");
}

fn fresh_buffer(size: usize) -> MmapMut {
    let buffer = MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE)).expect("enough memory");
    // A kernel without huge pages denies them to the contestants too.
    let _ = buffer.advise(Advice::HugePage);
    buffer
}

fn existing_buffer(size: usize) -> MmapMut {
    let mut buffer = fresh_buffer(size);
    buffer.fill(1);
    buffer
}

/// For each of `arrays`, takes `read` bytes from the page cache and stores `write` bytes, through
/// the cache or past it, whichever is faster.
fn bandwidth(settings: &Settings) -> Duration {
    let (read, write) = (settings.number("read"), settings.number("write"));
    let piece = write.div_ceil(parallel::threads()).next_multiple_of(HUGE_PAGE);
    let is_reused = settings.number("buffer") > 0 || write < MALLOC_REUSES_BELOW;
    let mut existing = is_reused.then(|| existing_buffer(write));
    let mut copy_all = |past_cache| {
        for source in settings.map_file().chunks(read).take(settings.number("arrays")) {
            let mut fresh = None;
            let target = existing.as_mut().unwrap_or_else(|| fresh.insert(fresh_buffer(write)));
            let pieces = source.chunks(piece * read / write).zip(target[..write].chunks_mut(piece));
            on_all_cores(pieces, |(from, to)| transfer(from, black_box(to), past_cache));
        }
    };
    timed(|| copy_all(false)).min(timed(|| copy_all(true)))
}

/// Loads every cache line of `from` and stores all of `to`. One length is a multiple of the other.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn transfer(from: &[u8], to: &mut [u8], past_cache: bool) {
    let ratio = |a: usize, b: usize| ((a + b / 2) / b).max(1);
    let (loads, stores) = (ratio(from.len(), to.len()), ratio(to.len(), from.len()));
    let sources = from.as_chunks::<64>().0.chunks_exact(loads);
    for (lines, targets) in sources.zip(to.as_chunks_mut::<64>().0.chunks_exact_mut(stores)) {
        let word = |line: &Line| i64::from_ne_bytes(*line.first_chunk().unwrap());
        let merged = lines.iter().map(word).fold(0, |all, word| all ^ word);
        targets.iter_mut().for_each(|target| store(target, merged, past_cache));
    }
}

#[inline(always)]
fn store(line: &mut Line, word: i64, past_cache: bool) {
    #[cfg(target_arch = "x86_64")]
    if past_cache {
        use std::arch::x86_64::{_mm_set1_epi64x, _mm_stream_si128};
        for part in line.as_chunks_mut::<16>().0 {
            // SAFETY: the buffers start on a page, so `part` is aligned, and nothing reads it.
            unsafe { _mm_stream_si128(part.as_mut_ptr().cast(), _mm_set1_epi64x(word)) };
        }
        return;
    }
    line.as_chunks_mut().0.fill(word.to_ne_bytes());
}

/// Loads each cache line of the float32 tiles of `shape` at `corners`, in one loop on one core.
fn fetch(settings: &Settings) -> Duration {
    let list = |name| settings.0[name].split('x').map(|n| n.parse().expect("a number")).collect();
    let (array, tile): (Vec<usize>, Vec<usize>) = (list("array"), list("shape"));
    let corners = std::fs::read(&settings.0["corners"]).expect("the corners are there");
    let position = |corner: &[[u8; 4]]| {
        let indices = corner.iter().map(|&index| u32::from_ne_bytes(index) as usize);
        4 * indices.zip(&array).fold(0, |flat, (index, length)| flat * length + index)
    };
    let starts: Vec<_> = corners.as_chunks().0.chunks(array.len()).map(position).collect();
    let (pitch, run) = (4 * array[1..].iter().product::<usize>(), 4 * tile[tile.len() - 1]);
    timed(|| {
        let file = settings.map_file();
        let data = &file[memchr::memmem::find(&file, b"\xd3BLK").expect("a block") + 54..];
        let rows = starts.iter().flat_map(|start| (0..tile[0]).map(move |row| start + row * pitch));
        let lines = |row: usize| {
            (row..row + run - 4).step_by(64).fold(data[row + run - 1], |all, at| all ^ data[at])
        };
        black_box(rows.fold(0, |all, row| all ^ lines(row)));
    })
}

/// One stream over `read` bytes that are already in memory.
fn md5(settings: &Settings) -> Duration {
    let bytes = settings.map_file()[..settings.number("read")].to_vec();
    timed(|| _ = black_box(md5_many::md5(&bytes)))
}

/// The time for one `work` at the rate of all cores, each doing the whole of it at once.
fn shared_by_all_cores(output_size: usize, work: impl Fn(&mut [u8]) + Sync) -> Duration {
    let cores = parallel::threads();
    let mut outputs: Vec<_> = (0..cores).map(|_| existing_buffer(output_size)).collect();
    let slices = outputs.iter_mut().map(|output| black_box(&mut output[..output_size]));
    timed(|| on_all_cores(slices, work)) / cores as u32
}

/// Decodes the file's first block, which stands for each of its `arrays`.
fn decode(settings: &Settings) -> Duration {
    let file = settings.map_file().to_vec();
    let block = &file[memchr::memmem::find(&file, b"\xd3BLK").expect("a block")..];
    let size_at = |offset| u64::from_be_bytes(*block[offset..].first_chunk().unwrap()) as usize;
    let (codec, stored, size) = (&block[10..14], &block[54..][..size_at(22)], size_at(30));
    let one = shared_by_all_cores(size, |output| match codec {
        b"zlib" => {
            let mut decoder = inflate::Decoder::new(Format::Zlib);
            assert!(decoder.decompress(stored, output, true).unwrap().done);
        }
        b"bzp2" => bzip2::bufread::BzDecoder::new(stored).read_exact(output).unwrap(),
        _ => {
            let (mut rest, mut done) = (stored, 0);
            while let Some((length, tail)) = rest.split_first_chunk() {
                let chunk;
                (chunk, rest) = tail.split_at(u32::from_be_bytes(*length) as usize);
                done += lz4_flex::block::decompress_into(&chunk[4..], &mut output[done..]).unwrap();
            }
        }
    });
    one * settings.number("arrays") as u32
}

/// Compresses the whole file.
fn encode(settings: &Settings) -> Duration {
    let bytes = settings.map_file().to_vec();
    let room = lz4_flex::block::get_maximum_output_size(bytes.len());
    shared_by_all_cores(room, |output| match settings.0["codec"].as_str() {
        "zlib" => {
            let mut encoder = deflate::Encoder::new(Format::Zlib, deflate::Level::BEST);
            assert!(encoder.compress(&bytes, output, deflate::Flush::Finish).done);
        }
        "bzp2" => bzip2::write::BzEncoder::new(output, bzip2::Compression::best())
            .write_all(&bytes)
            .unwrap(),
        _ => {
            for chunk in bytes.chunks(LZ4_CHUNK) {
                lz4_flex::block::compress_into(chunk, output).unwrap();
            }
        }
    })
}
