//! From `s3://bucket/key` and AWS's settings to a signed URL. No service is asked for credentials.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use configparser::ini::Ini;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};
use url::Url;

use super::network::Variables;
use crate::{Error, ErrorKind, Result};

/// Each request is signed anew. This is the error in the clock that AWS allows other signatures.
const SIGNATURE_LIFE: Duration = Duration::from_secs(15 * 60);

/// An object, and how to reach it.
#[derive(Clone, PartialEq)]
pub(super) struct S3 {
    bucket: String,
    key: String,
    version: Option<String>,
    region: String,
    endpoint: Option<Url>,
    credentials: Option<Credentials>,
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorKind::InvalidArgument.because(cause)
}

fn is_word(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

impl S3 {
    /// `place` is what follows `s3://`. As in AWS's tools, the key is not percent-decoded.
    pub(super) fn new(place: &str, variable: Variables<'_>) -> Result<Self> {
        let (place, version) = match place.rsplit_once("?versionId=") {
            Some((place, version)) => (place, Some(version.to_owned())),
            None => (place, None),
        };
        let (bucket, key) = place.split_once('/').unwrap_or((place, ""));
        if !is_word(bucket, "-._") || bucket.starts_with('.') || key.is_empty() {
            return Err(invalid("an S3 URL has the form s3://bucket/key"));
        }
        if key.split('/').any(|part| part == "." || part == "..") {
            return Err(invalid("a key with . or .. as a folder cannot be asked for"));
        }
        let profile = Profile::load(variable)?;
        let setting = |names: [&str; 2], key| {
            names.into_iter().find_map(variable).or_else(|| profile.get(key))
        };
        let region = setting(["AWS_REGION", "AWS_DEFAULT_REGION"], "region");
        let region = region.unwrap_or_else(|| "us-east-1".into());
        if !is_word(&region, "-_") {
            return Err(invalid(format_args!("{region:?} is not the name of a region")));
        }
        let endpoint = setting(["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"], "endpoint_url");
        let endpoint = endpoint.map(|text| text.parse().map_err(|_| bad_endpoint())).transpose()?;
        let credentials = profile.credentials(variable)?;
        Ok(Self { bucket: bucket.into(), key: key.into(), version, region, endpoint, credentials })
    }

    /// The object at `path` from this one's folder.
    pub(super) fn beside(&self, path: &[&str]) -> Self {
        let folder = &self.key[..self.key.rfind('/').map_or(0, |at| at + 1)];
        Self { key: format!("{folder}{}", path.join("/")), version: None, ..self.clone() }
    }

    /// Where to send a GET now.
    pub(super) fn url(&self) -> Result<Url> {
        let suffix = if self.region.starts_with("cn-") { ".cn" } else { "" };
        let standard = || format!("https://s3.{}.amazonaws.com{suffix}", self.region).parse();
        let endpoint =
            self.endpoint.clone().map_or_else(standard, Ok).map_err(|_| bad_endpoint())?;
        // AWS's certificates do not cover a name with dots.
        let fits_host = is_word(&self.bucket, "-") && self.bucket == self.bucket.to_lowercase();
        let style = match self.endpoint {
            None if fits_host => UrlStyle::VirtualHost,
            _ => UrlStyle::Path,
        };
        let bucket = Bucket::new(endpoint, style, self.bucket.clone(), self.region.clone())
            .map_err(|_| bad_endpoint())?;
        let mut get = bucket.get_object(self.credentials.as_ref(), &self.key);
        if let Some(version) = &self.version {
            get.query_mut().insert("versionId", version);
        }
        Ok(get.sign(SIGNATURE_LIFE))
    }

    /// What to try after a refusal, if anything: the region that the server named, or credentials
    /// that were renewed since these were read.
    pub(super) fn corrected(&self, region: Option<&str>, variable: Variables<'_>) -> Option<Self> {
        if let Some(region) = region.filter(|&name| name != self.region && is_word(name, "-")) {
            return Some(Self { region: region.into(), ..self.clone() });
        }
        let credentials = Profile::load(variable).ok()?.credentials(variable).ok()??;
        Some(Self { credentials: Some(credentials), ..self.clone() }).filter(|new| new != self)
    }

    pub(super) fn is_signed(&self) -> bool {
        self.credentials.is_some()
    }
}

fn bad_endpoint() -> Error {
    invalid("the S3 endpoint (AWS_ENDPOINT_URL) is not an http:// or https:// URL")
}

/// The chosen profile's sections: that of the credentials file, then that of the configuration.
struct Profile([(Ini, String); 2]);

impl Profile {
    fn load(variable: Variables<'_>) -> Result<Self> {
        let read = |name, file| {
            let mut ini = Ini::new_cs();
            ini.set_multiline(true);
            let home = || Some(PathBuf::from(variable("HOME")?).join(".aws").join(file));
            let path = variable(name).map(PathBuf::from).or_else(home);
            let Some(path) = path.filter(|path| path.is_file()) else { return Ok(ini) };
            let parsed = fs::read_to_string(&path).map_err(Error::from).and_then(|text| {
                ini.read(text.trim_start_matches('\u{feff}').into()).map_err(invalid)
            });
            parsed.map(|_| ini).map_err(|error| error.at(path.display()))
        };
        let name = variable("AWS_PROFILE").unwrap_or_else(|| "default".into());
        let section = if name == "default" { name.clone() } else { format!("profile {name}") };
        let sections = [
            (read("AWS_SHARED_CREDENTIALS_FILE", "credentials")?, name.clone()),
            (read("AWS_CONFIG_FILE", "config")?, section),
        ];
        if name != "default" && !sections.iter().any(|(ini, name)| ini.sections().contains(name)) {
            return Err(invalid(format_args!("AWS's files have no profile {name:?}")));
        }
        Ok(Self(sections))
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.iter().find_map(|(ini, section)| Self::value(ini, section, key))
    }

    fn value(ini: &Ini, section: &str, key: &str) -> Option<String> {
        let mut entries = ini.get_map_ref().get(section)?.iter();
        let (_, value) = entries.find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        value.clone().filter(|value| !value.is_empty())
    }

    /// The first whole set, from the variables or one file.
    fn credentials(&self, variable: Variables<'_>) -> Result<Option<Credentials>> {
        let is_yes = |text: String| ["1", "true", "yes"].contains(&&*text.to_lowercase());
        if variable("AWS_NO_SIGN_REQUEST").is_some_and(is_yes) {
            return Ok(None);
        }
        let names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
        let files = self.0.iter().map(|(ini, at)| names.map(|name| Self::value(ini, at, name)));
        let mut sets = std::iter::once(names.map(variable)).chain(files);
        match sets.find(|[key, secret, _]| key.is_some() || secret.is_some()) {
            None => Ok(None),
            Some([Some(key), Some(secret), None]) => Ok(Some(Credentials::new(key, secret))),
            Some([Some(key), Some(secret), Some(token)]) => {
                Ok(Some(Credentials::new_with_token(key, secret, token)))
            }
            Some(_) => Err(invalid("AWS credentials need both an access key ID and a secret key")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::network::tests::only;
    use super::*;

    fn url(place: &str, set: &[(&str, &str)]) -> String {
        S3::new(place, &only(set)).unwrap().url().unwrap().into()
    }

    #[test]
    fn hosts_are_those_of_aws_unless_an_endpoint_is_set() {
        assert_eq!(url("b/a b+.asdf", &[]), "https://b.s3.us-east-1.amazonaws.com/a%20b%2B.asdf");
        assert_eq!(url("b.c/k", &[]), "https://s3.us-east-1.amazonaws.com/b.c/k");
        assert_eq!(
            url("b/k?versionId=7", &[("AWS_REGION", "cn-north-1")]),
            "https://b.s3.cn-north-1.amazonaws.com.cn/k?versionId=7"
        );
        let endpoint = [("AWS_ENDPOINT_URL", "http://127.0.0.1:9/s3")];
        assert_eq!(url("b/d/k", &endpoint), "http://127.0.0.1:9/s3/b/d/k");
    }

    #[test]
    fn a_server_can_name_a_region_but_not_a_host() {
        let object = S3::new("b/k", &only(&[])).unwrap();
        let moved = object.corrected(Some("eu-west-1"), &only(&[])).unwrap();
        assert_eq!(moved.url().unwrap().as_str(), "https://b.s3.eu-west-1.amazonaws.com/k");
        assert!(object.corrected(Some("elsewhere.test/"), &only(&[])).is_none());
    }
}
