//! One version of a remote object, read in ranges.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, mem};

use ureq::http::StatusCode;

use super::client::{Client, Reply, header};
use super::failure::{Attempt, Failure, retrying};
use super::plan::{self, Part, end_of};
use crate::storage::{Bytes, PAGE, RangeReader, Request, Source, changed};
use crate::sys::{in_temporary_file, temporary_file, with_threads};
use crate::{Result, interrupt, parallel};

/// How much of the start is fetched at once: enough for the tree of most products.
const HEAD: u64 = 128 << 10;
/// How much of the end: a whole page at least, which holds the index of a thousand blocks.
const TAIL: u64 = 2 * PAGE;

/// What opening an object has fetched.
enum Start {
    /// The first bytes. The rest can be asked for.
    Head(Bytes),
    /// All of it, in a temporary file, since the server sends no ranges.
    Whole(fs::File),
}

/// What tells one version of an object from the next.
#[derive(Clone, Debug, PartialEq)]
struct Version {
    size: u64,
    tag: Option<String>,
    modified: Option<String>,
}

pub(super) struct Object {
    client: Client,
    version: Version,
    has_changed: AtomicBool,
    /// All bytes, if the server sends no ranges.
    copy: Option<Source>,
}

impl Version {
    fn of(reply: &Reply, size: u64) -> Self {
        let [tag, modified] =
            ["etag", "last-modified"].map(|name| header(reply, name).map(str::to_owned));
        // Mirrors of one object agree on its tag, but not always on its time.
        Self { size, modified: modified.filter(|_| tag.is_none()), tag }
    }
}

impl Object {
    /// Fetches both ends in one round trip.
    pub(super) fn open(client: Client) -> Result<Source> {
        let others = usize::from(client.network.connections > 1);
        // The tail only saves time: if it cannot be had this way, it is asked for when needed.
        let tail = || Self::fetch_tail(&client).ok().flatten();
        let (tail, head) = with_threads(others, &tail, || retrying(|| Self::fetch_head(&client)));
        let (version, start) = head?;
        let (head, copy) = match start {
            Start::Head(bytes) => (bytes, None),
            Start::Whole(file) => (Bytes::new(), Some(Source::unmapped(file)?)),
        };
        let tail = tail.into_iter().flatten().find(|(of_tail, _)| *of_tail == version);
        let source =
            Source::from_reader(Self { client, version, has_changed: false.into(), copy })?;
        source.preload(0, &head);
        tail.inspect(|(_, (offset, bytes))| source.preload(*offset, bytes));
        Ok(source)
    }

    fn fetch_head(client: &Client) -> Attempt<(Version, Start)> {
        let mut reply = client.get(&[("range", &format!("bytes=0-{}", HEAD - 1))])?;
        if let Some((range, size)) = content_range(&reply)?
            && range.start == 0
            && range.end <= HEAD
        {
            let version = Version::of(&reply, size);
            return Ok((version, Start::Head(read_range(reply, range)?.1)));
        }
        // An empty object has no range, and some servers do not tell the size.
        if reply.status() != StatusCode::OK {
            reply = client.get(&[])?;
        }
        if reply.status() != StatusCode::OK {
            return Err(Failure::protocol("the server sends neither a range nor the whole file"));
        }
        expect_plain(&reply)?;
        let (file, size) = spill(reply.body_mut().as_reader())?;
        Ok((Version::of(&reply, size), Start::Whole(file)))
    }

    fn fetch_tail(client: &Client) -> Attempt<Option<(Version, (u64, Bytes))>> {
        let reply = client.get(&[("range", &format!("bytes=-{TAIL}"))])?;
        match content_range(&reply)? {
            Some((range, size)) if range.end - range.start <= TAIL => {
                Ok(Some((Version::of(&reply, size), read_range(reply, range)?)))
            }
            _ => Ok(None),
        }
    }

    /// Fills the buffers of `part`, and takes off it what has arrived, even if the rest fails.
    fn fill(&self, part: &mut Part<'_>) -> Attempt<()> {
        // A server may send less than was asked for.
        while let Some(&(start, _)) = part.first() {
            let (mut reply, sent) = self.ask(start..end_of(part))?;
            let received = receive(reply.body_mut().as_reader(), sent, part);
            part.retain(|(_, buffer)| !buffer.is_empty());
            received?;
        }
        Ok(())
    }

    /// A reply from this version of the object, and the range in it, which holds `wanted.start`.
    fn ask(&self, wanted: Range<u64>) -> Attempt<(Reply, Range<u64>)> {
        let range = format!("bytes={}-{}", wanted.start, wanted.end - 1);
        let mut headers = vec![("range", range.as_str())];
        // A weak tag never matches, so it is only compared here.
        let strong = self.version.tag.as_deref().filter(|tag| tag.starts_with('"'));
        headers.extend(strong.map(|tag| ("if-match", tag)));
        let reply = self.client.get(&headers)?;
        let changed = || {
            self.has_changed.store(true, Relaxed);
            changed()
        };
        let (sent, size) = match reply.status() {
            StatusCode::PARTIAL_CONTENT => content_range(&reply)?.unwrap_or_default(),
            // A cache may ignore the range now and then.
            StatusCode::OK => {
                expect_plain(&reply)?;
                let size = reply.body().content_length().unwrap_or(self.version.size);
                (0..size, size)
            }
            _ => return Err(changed().into()),
        };
        if !sent.is_empty() && Version::of(&reply, size) != self.version {
            return Err(changed().into());
        }
        if !sent.contains(&wanted.start) {
            return Err(Failure::protocol("the server sent another range than was asked for"));
        }
        Ok((reply, sent))
    }
}

impl RangeReader for Object {
    fn size(&self) -> u64 {
        self.version.size
    }

    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
        if let Some(copy) = &self.copy {
            return requests.iter_mut().try_for_each(|(offset, out)| copy.read_into(*offset, out));
        }
        let connections = self.client.network.connections;
        let parts = plan::parts(requests, connections);
        parallel::for_each_among(connections.min(parts.len()), parts.into_iter(), |mut part| {
            retrying(|| self.fill(&mut part))
        })
    }

    fn is_slow(&self) -> bool {
        self.copy.is_none()
    }

    fn check(&self) -> Result<()> {
        if self.has_changed.load(Relaxed) { Err(changed()) } else { Ok(()) }
    }

    fn version(&self) -> Option<String> {
        let Version { size, tag, modified } = &self.version;
        Some(format!("{size} {}", tag.as_ref().or(modified.as_ref()).map_or("", String::as_str)))
    }

    fn beside(&self, path: &[&str]) -> Option<Result<Source>> {
        Some(Self::open(self.client.beside(path)))
    }
}

/// The range that `reply` holds and the size of the whole, if it is a range and says both.
fn content_range(reply: &Reply) -> Attempt<Option<(Range<u64>, u64)>> {
    if reply.status() != StatusCode::PARTIAL_CONTENT {
        return Ok(None);
    }
    expect_plain(reply)?;
    let parse = || {
        let (range, size) =
            header(reply, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
        let (first, last) = range.split_once('-')?;
        let [first, last, size] = [first, last, size].map(|text| text.trim().parse::<u64>().ok());
        let (first, last, size) = (first?, last?, size?);
        (first <= last && last < size).then(|| (first..last + 1, size))
    };
    let agrees = |(range, _): &(Range<u64>, u64)| {
        reply.body().content_length().is_none_or(|length| length == range.end - range.start)
    };
    Ok(parse().filter(agrees))
}

fn expect_plain(reply: &Reply) -> Attempt<()> {
    // S3 repeats whatever label an upload had, so only real compressors count.
    match header(reply, "content-encoding") {
        Some(coding @ ("gzip" | "deflate" | "br" | "zstd")) => {
            Err(Failure::protocol(format_args!(
                "the server sends the file compressed with {coding}; download and unpack it"
            )))
        }
        _ => Ok(()),
    }
}

fn read_range(mut reply: Reply, range: Range<u64>) -> Attempt<(u64, Bytes)> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    reply.body_mut().as_reader().read_exact(&mut bytes)?;
    Ok((range.start, bytes.into()))
}

/// Copies from `body`, which holds `sent`, into the buffers, and shortens each by what it got.
fn receive(mut body: impl Read, sent: Range<u64>, part: &mut Part<'_>) -> Attempt<()> {
    let mut position = sent.start;
    for (offset, buffer) in part.iter_mut().take_while(|(offset, _)| *offset < sent.end) {
        position += io::copy(&mut body.by_ref().take(*offset - position), &mut io::sink())?;
        while !buffer.is_empty() && *offset < sent.end {
            interrupt::check()?;
            let most = buffer.len().min((sent.end - *offset) as usize);
            let count = if position == *offset { body.read(&mut buffer[..most])? } else { 0 };
            if count == 0 {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
            }
            position += count as u64;
            (*offset, *buffer) = (position, &mut mem::take(buffer)[count..]);
        }
    }
    Ok(())
}

/// Copies `body` to a temporary file, and gives that and its size.
fn spill(mut body: impl Read) -> Attempt<(fs::File, u64)> {
    let folder = std::env::temp_dir();
    let (mut file, mut size) = (temporary_file(&folder)?, 0);
    let mut buffer = vec![0; 128 << 10];
    // Not `io::copy`: a failure of the network is tried again, and a full disk is not.
    while let count @ 1.. = body.read(&mut buffer)? {
        file.write_all(&buffer[..count]).map_err(in_temporary_file(&folder))?;
        size += count as u64;
        interrupt::check()?;
    }
    Ok((file, size))
}
