//! Doing an evaluation's work elsewhere: packing it up, and running what was packed. How it travels is not known here.

mod crew;
mod parcel;

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use thoughtloom_core::text::check_version;

pub use self::crew::Crew;
pub use self::parcel::{Manifest, Parcel};

const VERSION: u64 = 1;
const MOST_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Envelope<Content> {
    version: u64,
    content: Content,
}

/// Anything that travels, as JSON with a version, in gzip.
pub fn seal(content: &impl Serialize) -> Vec<u8> {
    let json = serde_json::to_vec(&Envelope { version: VERSION, content }).expect("only plain data travels");
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&json).and_then(|()| gzip.finish()).expect("memory takes any write")
}

/// Undoes [`seal`]. An error quotes nothing of the content, since it may be shown where prompts must not be.
pub fn unseal<Content: DeserializeOwned>(bytes: &[u8]) -> Result<Content, String> {
    let mut json = Vec::new();
    GzDecoder::new(bytes).take(MOST_BYTES).read_to_end(&mut json).map_err(|error| format!("it is damaged: {error}"))?;
    let damaged = |error: serde_json::Error| format!("it is damaged at byte {}", error.column());
    let envelope: Envelope<&RawValue> = serde_json::from_slice(&json).map_err(damaged)?;
    check_version(Some(envelope.version), VERSION)?;
    serde_json::from_str(envelope.content.get()).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_newer_cut_short_or_misshapen_is_refused_without_being_quoted() {
        let mut newer = GzEncoder::new(Vec::new(), Compression::fast());
        newer.write_all(br#"{"version": 2, "content": 1}"#).unwrap();
        let sealed = seal(&"a prompt");
        let problems = [&newer.finish().unwrap(), &sealed[..sealed.len() - 1], &sealed].map(unseal::<u8>);
        let [newer, cut, misshapen] = problems.map(Result::unwrap_err);
        assert!(newer.contains("upgrade") && cut.contains("damaged") && misshapen == "it is damaged at byte 10");
    }
}
