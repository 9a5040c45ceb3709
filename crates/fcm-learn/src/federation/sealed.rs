//! What travels between sites: many integers under a header, with a checksum of both.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::Refusal;

/// The checksum finds damage and slips. It is no signature, so it does not stop a forger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sealed<T> {
    pub(super) about: T,
    pub(super) checksum: String,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub(super) numbers: Vec<i128>,
}

impl<T: Serialize> Sealed<T> {
    pub(super) fn new(about: T, numbers: Vec<i128>) -> Self {
        Self { checksum: hex(&digest(&about, &numbers)), about, numbers }
    }

    pub(super) fn check(&self, name: &str) -> Result<(), Refusal> {
        let is_intact = self.checksum == hex(&digest(&self.about, &self.numbers));
        if is_intact { Ok(()) } else { Err(Refusal::Damaged(name.into())) }
    }
}

/// SHA-256 of the header as JSON, and then of the numbers.
pub(super) fn digest(about: &impl Serialize, numbers: &[i128]) -> [u8; 32] {
    let mut hasher = Sha256::new_with_prefix(serde_json::to_vec(about).unwrap_or_default());
    numbers.chunks(1024).for_each(|some| hasher.update(bytes_of(some)));
    hasher.finalize().into()
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The 32 bytes that [`hex`] wrote.
pub(super) fn from_hex(text: &str) -> Option<[u8; 32]> {
    let byte = |at: usize| u8::from_str_radix(text.get(2 * at..2 * at + 2)?, 16).ok();
    (0..text.len().div_ceil(2)).map(byte).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn bytes_of(numbers: &[i128]) -> Vec<u8> {
    numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

fn to_base64<S: Serializer>(numbers: &[i128], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&BASE64_STANDARD.encode(bytes_of(numbers)))
}

fn from_base64<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<i128>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(source)?);
    match bytes.as_deref().map(<[u8]>::as_chunks) {
        Ok((numbers, [])) => Ok(numbers.iter().copied().map(i128::from_le_bytes).collect()),
        _ => Err(D::Error::custom("the numbers are damaged")),
    }
}
