//! The form in which anything travels between machines.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use thoughtloom_core::text::check_version;

/// Versions 2 and 3 say more of what a run asks. An older worker would pass over that, and ask something else.
const VERSION: u64 = 3;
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

/// Undoes [`seal`]. What is damaged is `None`, since it can be made again, and what is newer is an error.
pub fn unseal<Content: DeserializeOwned>(bytes: &[u8]) -> Result<Option<Content>, String> {
    let mut json = Vec::new();
    let whole = GzDecoder::new(bytes).take(MOST_BYTES).read_to_end(&mut json).ok();
    let Some(envelope) = whole.and_then(|_| serde_json::from_slice::<Envelope<&RawValue>>(&json).ok()) else {
        return Ok(None);
    };
    check_version(Some(envelope.version), VERSION)?;
    Ok(serde_json::from_str(envelope.content.get()).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_cut_short_is_nothing_and_what_is_newer_is_refused() {
        let sealed = seal(&7);
        let mut newer = GzEncoder::new(Vec::new(), Compression::fast());
        assert_eq!([&sealed, &sealed[..sealed.len() - 1], &[]].map(unseal), [Ok(Some(7)), Ok(None), Ok(None)]);
        newer.write_all(br#"{"version": 4, "content": 7}"#).unwrap();
        assert!(unseal::<u8>(&newer.finish().unwrap()).unwrap_err().contains("upgrade"));
    }
}
