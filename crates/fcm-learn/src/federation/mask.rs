//! Masks that cancel in the total.
//!
//! Each pair of sites agrees on a secret by X25519. HKDF turns that, the round and the terms into the key of a
//! ChaCha20 stream. The earlier site of the pair adds the stream to its sums, and the later one subtracts it.

use std::fmt;

use fcm_core::name_key;
use hkdf::Hkdf;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use x25519_dalek::StaticSecret;

use super::Refusal;
use super::noise::{Stream, fresh_secret};
use super::sealed::{digest, from_hex, hex};
use super::summary::Header;
use crate::error::check_size;
use crate::{Error, Result};

const LEAST_SITES: usize = 3;
pub(super) const MOST_SITES: usize = 10_000;

/// A site's secret key, with the rounds that it has masked. It is serde data, and must be saved again after each use.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteKey {
    name: String,
    secret: String,
    used_rounds: Vec<String>,
}

/// What the other sites need of a [`SiteKey`]. They must confirm it with its owner by some other way than the collector.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublicKey {
    /// The site's.
    pub name: String,
    /// In hexadecimal.
    pub key: String,
}

/// How one site masks one summary.
#[derive(Debug)]
pub struct Masking<'a> {
    /// Its own key.
    pub key: &'a mut SiteKey,
    /// Those of the other sites. Its own may be among them.
    pub peers: &'a [PublicKey],
    /// A name that all sites give, and none has given before.
    pub round: &'a str,
}

/// Whose masks a summary carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cover {
    pub(super) round: String,
    pub(super) sites: Vec<PublicKey>,
    /// Its own place among those.
    pub(super) site: usize,
}

impl SiteKey {
    /// A new key, from the operating system's random numbers.
    ///
    /// # Errors
    /// [`Refusal::NoRandomness`].
    pub fn generate(name: impl Into<String>) -> Result<Self> {
        Ok(Self { name: name.into(), secret: hex(&fresh_secret()?), used_rounds: Vec::new() })
    }

    /// Its public half.
    ///
    /// # Errors
    /// [`Refusal::DamagedKey`].
    pub fn public(&self) -> Result<PublicKey> {
        let key = hex(x25519_dalek::PublicKey::from(&self.secret()?).as_bytes());
        Ok(PublicKey { name: self.name.clone(), key })
    }

    fn secret(&self) -> Result<StaticSecret> {
        Ok(from_hex(&self.secret).ok_or_else(|| Refusal::DamagedKey(self.name.clone()))?.into())
    }
}

impl fmt::Debug for SiteKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SiteKey").field("name", &self.name).finish_non_exhaustive()
    }
}

impl PublicKey {
    /// 128 bits of its hash, in groups that can be read aloud.
    pub fn fingerprint(&self) -> String {
        digest(self, &[])[..16].chunks(2).map(hex).collect::<Vec<_>>().join(" ")
    }
}

impl Masking<'_> {
    /// Checks all that needs no rows.
    ///
    /// # Errors
    /// A [`Refusal`] of too few sites, of one that comes twice, or of a round that has been used.
    pub fn check(&self) -> Result<()> {
        self.cover().map(drop)
    }

    pub(super) fn cover(&self) -> Result<Cover> {
        let (own, round) = (self.key.public()?, self.round.trim().to_owned());
        let mut sites: Vec<_> = self.peers.iter().chain([&own]).cloned().collect();
        check_size("sites", [sites.len(), MOST_SITES], "mask them in groups")?;
        sites.sort();
        sites.dedup();
        let traits: [fn(&PublicKey) -> String; 2] =
            [|site| site.key.to_lowercase(), |site| name_key(&site.name)];
        for of in traits {
            sites.sort_by_cached_key(of);
            if let Some([first, second]) = sites.array_windows().find(|[a, b]| of(a) == of(b)) {
                return Err(Refusal::SameSite(first.name.clone(), second.name.clone()).into());
            }
        }
        if sites.len() < LEAST_SITES {
            return Err(Refusal::TooFewSites(sites.len()).into());
        } else if round.is_empty() {
            return Err(Error::NeedsSetting { what: "mask", name: "round" });
        } else if self.key.used_rounds.contains(&round) {
            return Err(Refusal::RoundUsed(round).into());
        }
        let site = sites.iter().take_while(|&site| *site != own).count();
        Ok(Cover { round, sites, site })
    }

    pub(super) fn apply(self, header: &Header, numbers: &mut [i128]) -> Result<()> {
        let (Cover { round, sites, site }, secret) = (self.cover()?, self.key.secret()?);
        let context = digest(&(header.terms.canonical(), header.folds, &round, &sites), &[]);
        for (place, peer) in sites.iter().enumerate().filter(|&(place, _)| place != site) {
            let damaged = || Refusal::DamagedKey(peer.name.clone());
            let shared = secret.diffie_hellman(&from_hex(&peer.key).ok_or_else(damaged)?.into());
            let (mut key, derivation) =
                ([0; 32], Hkdf::<Sha256>::new(Some(b"fcm mask 1"), shared.as_bytes()));
            // A key of low order would make the secret one that everyone knows.
            if !shared.was_contributory() || derivation.expand(&context, &mut key).is_err() {
                return Err(damaged().into());
            }
            let (mut stream, sign) = (Stream::new(key), if site < place { 1 } else { -1 });
            numbers
                .iter_mut()
                .for_each(|number| *number = number.wrapping_add(stream.word().wrapping_mul(sign)));
        }
        self.key.used_rounds.push(round);
        Ok(())
    }
}
