//! A file or a pipe as UTF-8 bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::TextOptions;

const HEAD_BYTES: u64 = 64 << 10;
const MAX_HEAD_BYTES: usize = 32 << 20;
const MAX_FILE_BYTES: u64 = 64 << 30;

/// A table is read more than once, so what comes through a pipe goes to a temporary file.
pub struct Source {
    /// Of a pipe, only the head so far: one that holds no table is refused without waiting for its end.
    pub file: File,
    rest: Option<Box<dyn Read>>,
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut pipe: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            if file.metadata()?.is_file() {
                return Ok(Self { file, rest: None });
            }
            Box::new(file)
        };
        let mut file = tempfile::tempfile()?;
        // Enough to be past the head in UTF-16 too.
        io::copy(&mut pipe.by_ref().take(3 * MAX_HEAD_BYTES as u64), &mut file)?;
        file.rewind()?;
        let is_over = file.metadata()?.len() < 3 * MAX_HEAD_BYTES as u64;
        Ok(Self { file, rest: (!is_over).then_some(pipe) })
    }

    pub fn into_whole_file(mut self) -> io::Result<File> {
        if let Some(rest) = self.rest {
            self.file.seek(SeekFrom::End(0))?;
            io::copy(&mut rest.take(MAX_FILE_BYTES), &mut self.file)?;
        }
        if self.file.metadata()?.len() > MAX_FILE_BYTES {
            return Err(io::Error::other("it is over the limit of 64 GiB"));
        }
        Ok(self.file)
    }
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
    // Very long rows tell as much in fewer.
    while line_ends < if head.len() < 1 << 20 { 40 } else { 10 } && head.len() < MAX_HEAD_BYTES {
        let start = head.len();
        if source.by_ref().take(HEAD_BYTES).read_to_end(&mut head)? == 0 {
            break;
        }
        line_ends += head[start..].iter().filter(|byte| b"\r\n".contains(byte)).count();
    }
    Ok((head, source.fill_buf()?.is_empty()))
}
