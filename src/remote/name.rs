//! Tells URLs from paths, and makes them fit to be shown.

/// Whether `name` starts with `http://`, `https://` or `s3://`, in any case.
///
/// ```
/// assert!(asdf::remote::is_url("s3://bucket/image.asdf"));
/// assert!(!asdf::remote::is_url("./s3://bucket/image.asdf"));
/// ```
pub fn is_url(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| {
        ["http", "https", "s3"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    })
}

/// `url` without its user, password and query, any of which may be a secret.
///
/// ```
/// let url = "https://ada:secret@example.org/image.asdf?X-Amz-Signature=0123";
/// assert_eq!(asdf::remote::without_secrets(url), "https://example.org/image.asdf");
/// ```
pub fn without_secrets(url: &str) -> String {
    // By hand, since a URL that does not parse must be shown too.
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit(['@', ']']).next().unwrap_or_default();
    // What looks like a bad port is the start of a password with a `/`, `?` or `#` in it.
    let is_cut_short = host.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let start = if is_cut_short { rest } else { authority }.rfind('@').map_or(0, |at| at + 1);
    let place = rest[start..].split(['?', '#']).next().unwrap_or_default();
    format!("{scheme}{place}").replace(char::is_control, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_from_urls_that_do_not_parse() {
        for (url, shown) in [
            ("s3://KEY:se/cr+et@bucket/a.asdf", "s3://bucket/a.asdf"),
            ("https://me:p#s?s@host/a.asdf?sig=1", "https://host/a.asdf"),
            ("https://me@site:pass@host:8/a.asdf#x", "https://host:8/a.asdf"),
            ("http://[::1]:80/data@v1/a.asdf", "http://[::1]:80/data@v1/a.asdf"),
            ("http://host?mail=me@site&sig=1", "http://host"),
            ("http://host/\x1b[2J", "http://host/\u{fffd}[2J"),
        ] {
            assert_eq!(without_secrets(url), shown);
        }
    }
}
