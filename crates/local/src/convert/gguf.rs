//! Writing GGUF version 3.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use llama_cpp_sys_2::ggml_type;

const ALIGNMENT: usize = 32;

pub(super) type Metadata = Vec<(String, Field)>;

#[derive(Debug)]
pub(super) enum Field {
    Count(u32),
    Real(f32),
    Flag(bool),
    Text(String),
    Integers(Vec<i32>),
    Reals(Vec<f32>),
    Texts(Vec<String>),
}

#[derive(Debug)]
pub(super) struct Tensor<'a> {
    pub name: String,
    /// Outermost first, as safetensors has it.
    pub shape: Vec<usize>,
    pub kind: ggml_type,
    /// The bytes, in pieces, so that rows can be reordered without a copy.
    pub data: Vec<Cow<'a, [u8]>>,
}

impl Tensor<'_> {
    fn size(&self) -> usize {
        self.data.iter().map(|piece| piece.len()).sum()
    }
}

pub(super) fn write(output: impl Write, metadata: &Metadata, tensors: &[Tensor<'_>]) -> io::Result<()> {
    let mut header = Header(b"GGUF".to_vec());
    header.word(3).size(tensors.len()).size(metadata.len());
    for (key, field) in metadata {
        header.text(key).field(field);
    }
    let mut offset = 0;
    for tensor in tensors {
        header.text(&tensor.name).word(tensor.shape.len() as u32);
        for &extent in tensor.shape.iter().rev() {
            header.size(extent);
        }
        header.bytes(&tensor.kind.to_le_bytes()).size(offset);
        offset += tensor.size().next_multiple_of(ALIGNMENT);
    }

    let mut output = BufWriter::new(output);
    let padding = |size: usize| &[0; ALIGNMENT][..size.next_multiple_of(ALIGNMENT) - size];
    output.write_all(&header.0)?;
    output.write_all(padding(header.0.len()))?;
    for tensor in tensors {
        tensor.data.iter().try_for_each(|piece| output.write_all(piece))?;
        output.write_all(padding(tensor.size()))?;
    }
    output.flush()
}

struct Header(Vec<u8>);

impl Header {
    const U32: u32 = 4;
    const I32: u32 = 5;
    const F32: u32 = 6;
    const BOOL: u32 = 7;
    const STRING: u32 = 8;
    const ARRAY: u32 = 9;

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn word(&mut self, word: u32) -> &mut Self {
        self.bytes(&word.to_le_bytes())
    }

    fn size(&mut self, size: usize) -> &mut Self {
        self.bytes(&(size as u64).to_le_bytes())
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.size(text.len()).bytes(text.as_bytes())
    }

    fn array<T>(&mut self, kind: u32, items: &[T], write: for<'a> fn(&'a mut Self, &T) -> &'a mut Self) -> &mut Self {
        items.iter().fold(self.word(Self::ARRAY).word(kind).size(items.len()), write)
    }

    fn field(&mut self, field: &Field) -> &mut Self {
        match field {
            Field::Count(count) => self.word(Self::U32).word(*count),
            Field::Real(real) => self.word(Self::F32).word(real.to_bits()),
            Field::Flag(flag) => self.word(Self::BOOL).bytes(&[u8::from(*flag)]),
            Field::Text(text) => self.word(Self::STRING).text(text),
            Field::Integers(items) => self.array(Self::I32, items, |header, item| header.word(item.cast_unsigned())),
            Field::Reals(items) => self.array(Self::F32, items, |header, item| header.word(item.to_bits())),
            Field::Texts(items) => self.array(Self::STRING, items, |header, item| header.text(item)),
        }
    }
}
