//! A file or a pipe as UTF-8 bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::TextOptions;

const HEAD_BYTES: u64 = 64 << 10;
const MAX_HEAD_BYTES: usize = 32 << 20;

/// A table is read more than once, so what comes through a pipe goes to a temporary file first.
pub fn open_seekable(path: &Path) -> io::Result<File> {
    let mut pipe: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            return Ok(file);
        }
        Box::new(file)
    };
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

pub fn decoded<R: Read>(source: R, options: &TextOptions) -> impl Read + use<R> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(options.encoding).bom_override(true).strip_bom(true).utf8_passthru(true);
    decoder.build(source)
}

/// Enough of a file to hold a good few rows, and whether that is all of it.
pub fn read_head(source: impl Read) -> io::Result<(Vec<u8>, bool)> {
    let mut source = BufReader::new(source);
    let (mut head, mut line_ends) = (Vec::new(), 0);
    while line_ends < 40 && head.len() < MAX_HEAD_BYTES {
        let start = head.len();
        if source.by_ref().take(HEAD_BYTES).read_to_end(&mut head)? == 0 {
            break;
        }
        line_ends += head[start..].iter().filter(|byte| b"\r\n".contains(byte)).count();
    }
    Ok((head, source.fill_buf()?.is_empty()))
}
