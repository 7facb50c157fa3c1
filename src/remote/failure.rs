//! Why a request failed, and whether to try again.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use ureq::http::StatusCode;

use crate::{Error, ErrorKind, Result, interrupt};

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// What one attempt gives.
pub(super) type Attempt<T> = Result<T, Failure>;

pub(super) enum Failure {
    /// It may pass. The server may have said how long to wait.
    Passing(Error, Duration),
    Lasting(Error),
}

/// Repeats `attempt` while its failures may pass, with pauses that double.
pub(super) fn retrying<T>(mut attempt: impl FnMut() -> Attempt<T>) -> Result<T> {
    let mut made = 0;
    loop {
        made += 1;
        match attempt() {
            Ok(value) => return Ok(value),
            Err(Failure::Lasting(error)) => return Err(error),
            Err(Failure::Passing(error, _)) if made == ATTEMPTS => {
                return Err(error.kind().because(format_args!("{error} (tried {made} times)")));
            }
            Err(Failure::Passing(_, asked)) => {
                // Connections that failed together should not come back together.
                let share = 0.5 + (RandomState::new().hash_one(made) % 512) as f64 / 1024.0;
                let pause = (FIRST_PAUSE * (1 << (made - 1))).mul_f64(share);
                let end = Instant::now() + pause.max(asked).min(LONGEST_PAUSE);
                while let Some(left) = end.checked_duration_since(Instant::now()) {
                    interrupt::check()?;
                    thread::sleep(left.min(FIRST_PAUSE));
                }
            }
        }
    }
}

impl Failure {
    /// The server does not keep to the protocol.
    pub(super) fn protocol(cause: impl fmt::Display) -> Self {
        Self::Lasting(ErrorKind::System(libc::EPROTO).because(cause))
    }

    /// The server answered with `status`. `detail` goes after it in the message.
    pub(super) fn refusal(status: StatusCode, detail: &str, wait: Duration) -> Self {
        let (errno, cause) = match status.as_u16() {
            401 | 403 | 407 => (libc::EACCES, "access is denied"),
            404 | 410 => (libc::ENOENT, "there is no such file"),
            500.. => (libc::EIO, "the server failed"),
            _ => (libc::EIO, "the server refused"),
        };
        let error =
            ErrorKind::System(errno).because(format_args!("{cause}: HTTP {status}{detail}"));
        match status.as_u16() {
            408 | 429 | 500 | 502.. => Self::Passing(error, wait),
            _ => Self::Lasting(error),
        }
    }

    fn passing(errno: i32, cause: impl fmt::Display) -> Self {
        Self::Passing(ErrorKind::System(errno).because(cause), Duration::ZERO)
    }

    fn tls(error: &rustls::Error) -> Self {
        match error {
            rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer) => {
                Self::protocol(
                    "the server's certificate is not from an authority that this system trusts; \
                     SSL_CERT_FILE can name another",
                )
            }
            rustls::Error::InvalidCertificate(cause) => {
                Self::protocol(format_args!("the server's certificate is not valid: {cause}"))
            }
            _ => Self::protocol(format_args!("TLS failed: {error}")),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

/// For errors of the connection only.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::*;
        let dropped = || Self::passing(libc::ECONNRESET, "the server dropped the connection");
        match error {
            Timeout(_) => Self::passing(libc::ETIMEDOUT, "timed out waiting for the server"),
            BodyStalled => dropped(),
            Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => dropped(),
            Io(error) => match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(error) => Self::tls(error),
                None => Self::Passing(error.into(), Duration::ZERO),
            },
            Rustls(error) => Self::tls(&error),
            ConnectionFailed => Self::passing(libc::ECONNREFUSED, "no connection could be made"),
            // Their own texts quote the URL.
            BadUri(_) | Http(_) => ErrorKind::InvalidArgument.because("not a valid URL").into(),
            other => Self::protocol(other.to_string().escape_debug()),
        }
    }
}
