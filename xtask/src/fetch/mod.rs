//! Fills `datasets/cache` with the files of `datasets/manifest.toml`.

#[cfg(test)]
mod tests;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const MAX_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    file: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: String,
    url: String,
    sha256: String,
    mirror_sha256: Option<String>,
    licence: String,
    credit: String,
}

enum Source {
    Web(ureq::Agent),
    Mirror(PathBuf),
}

/// Fetches the files whose path begins with `prefix`, and returns the cache's folder.
pub fn run(prefix: &str) -> Result<PathBuf> {
    let source = match std::env::var_os("FCM_DATA_MIRROR") {
        Some(folder) => Source::Mirror(folder.into()),
        None => Source::web(ureq::Proxy::try_from_env()),
    };
    let cache = crate::root().join("datasets/cache");
    let mut entries = manifest()?.file;
    entries.retain(|entry| entry.path.starts_with(prefix));
    ensure!(!entries.is_empty(), "no path in datasets/manifest.toml begins with {prefix:?}");
    for entry in &entries {
        if fetch(entry, &source, &cache).with_context(|| format!("cannot fetch {}", entry.path))? {
            eprintln!("{}: {}, {}", entry.path, entry.credit, entry.licence);
        }
    }
    Ok(cache)
}

fn manifest() -> Result<Manifest> {
    let text = fs::read_to_string(crate::root().join("datasets/manifest.toml"))?;
    toml::from_str(&text).context("cannot read datasets/manifest.toml")
}

/// Returns whether the file had to be fetched. It appears only once it is whole and verified.
fn fetch(entry: &Entry, source: &Source, cache: &Path) -> Result<bool> {
    let target = cache.join(&entry.path);
    if fs::read(&target).is_ok_and(|bytes| entry.verify(&bytes).is_ok()) {
        return Ok(false);
    }
    let bytes = source.read(entry)?;
    entry.verify(&bytes)?;
    let folder = target.parent().unwrap_or(cache);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(&bytes)?;
    file.persist(target)?;
    Ok(true)
}

impl Entry {
    fn verify(&self, bytes: &[u8]) -> Result<()> {
        let found = fcm_io::checksum(bytes);
        let is_valid = found == self.sha256 || Some(&found) == self.mirror_sha256.as_ref();
        ensure!(is_valid, "its SHA-256 is {found}, and the manifest has {}", self.sha256);
        Ok(())
    }
}

impl Source {
    fn web(proxy: Option<ureq::Proxy>) -> Self {
        #[allow(deprecated, reason = "the other provider needs a large C build, for public files")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
        let config = ureq::Agent::config_builder().tls_config(tls).proxy(proxy);
        let config = config.timeout_connect(Some(Duration::from_secs(30)));
        Self::Web(config.timeout_global(Some(Duration::from_secs(600))).build().into())
    }

    fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        match self {
            Self::Mirror(folder) => {
                let path = folder.join(&entry.path);
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
            }
            Self::Web(agent) => (agent.get(&entry.url).call())
                .and_then(|reply| reply.into_body().with_config().limit(MAX_BYTES).read_to_vec())
                .with_context(|| {
                    format!("cannot download {} (offline, set FCM_DATA_MIRROR)", entry.url)
                }),
        }
    }
}
