//! Frames of a video, from the user's `ffmpeg`.

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::{self, JoinHandle};

use image::ImageDecoder;
use image::codecs::pnm::PnmDecoder;
use tempfile::{NamedTempFile, TempPath};
use twinpass_picture::{Channels, Picture};

use super::{Error, Input};
use crate::frame::check_size;

/// Bytes that [`demuxer`] looks at: up to the third packet of a transport stream.
pub(super) const SIGNATURE_BYTES: u64 = 400;

/// The name of ffmpeg's reader for a file that starts with these bytes. Left to choose, ffmpeg would
/// also follow playlists, which name other files and addresses.
pub(super) fn demuxer(start: &[u8]) -> Option<&'static str> {
    let has = |at: usize, words: &[&[u8]]| {
        words.iter().any(|word| start.get(at..).is_some_and(|rest| rest.starts_with(word)))
    };
    let has_packets = |first: usize, pitch: usize| (0..3).all(|i| has(first + i * pitch, &[b"G"]));
    // HEIF and AVIF pictures are in the same boxes as MP4 is.
    let is_picture = has(8, &[b"hei", b"mif1", b"avif"]);
    [
        ("mov", has(4, &[b"ftyp", b"moov", b"mdat", b"wide", b"free"]) && !is_picture),
        ("matroska", has(0, &[b"\x1a\x45\xdf\xa3"])),
        ("avi", has(0, &[b"RIFF"]) && has(8, &[b"AVI "])),
        ("asf", has(0, &[b"\x30\x26\xb2\x75"])),
        ("flv", has(0, &[b"FLV\x01"])),
        ("ogg", has(0, &[b"OggS"])),
        ("mpeg", has(0, &[b"\0\0\x01\xba"])),
        ("mpegts", has_packets(0, 188) || has_packets(4, 192)),
        ("h264", has(0, &[b"\0\0\0\x01\x67"])),
        ("yuv4mpegpipe", has(0, &[b"YUV4MPEG2"])),
    ]
    .into_iter()
    .find_map(|(name, is_it)| is_it.then_some(name))
}

/// A running decoder, which is stopped when this is dropped.
pub(super) struct Video<'a> {
    input: &'a Input,
    child: Child,
    frames: BufReader<ChildStdout>,
    /// The start of what ffmpeg complains of. It is gone once the video has ended.
    complaints: Option<JoinHandle<String>>,
    is_empty: bool,
    /// Of a video that was given as bytes. It is deleted with this.
    _copy: Option<TempPath>,
}

impl<'a> Video<'a> {
    pub(super) fn open(input: &'a Input, demuxer: &str) -> Result<Self, Error> {
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-v", "error", "-xerror", "-f", demuxer]);
        // An MP4's index is often at its end, so ffmpeg cannot take it from a pipe.
        let spill = |bytes: &[u8]| {
            let mut file = NamedTempFile::new()?;
            file.write_all(bytes).map(|()| file.into_temp_path())
        };
        let copy = input.bytes.as_deref().map(|bytes| spill(bytes)).transpose();
        let copy = copy.map_err(|source| input.unreadable(source))?;
        // Without its protocol, a name with a colon would be taken for an address.
        let path = copy.as_deref().unwrap_or(&input.path);
        command.arg("-i").arg(OsString::from_iter(["file:".as_ref(), path.as_os_str()]));
        // A screen recorder's rate varies. Numbering the frames anew gives each of them once.
        // Pixels are made square as a player does it, which leaves the rows as they are.
        let filters = "settb=1/25,setpts=N,scale=round(iw*sar):ih";
        command.args(["-map", "0:v:0", "-vf", filters, "-r", "25"]);
        command.args(["-f", "image2pipe", "-c:v", "pam", "-pix_fmt", "rgba", "pipe:1"]);
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child =
            child.map_err(|source| Error::NoFfmpeg { path: input.path.clone(), source })?;

        let mut errors = child.stderr.take().expect("it is a pipe");
        let complaints = thread::spawn(move || {
            let mut start = Vec::new();
            let read = errors.by_ref().take(4096).read_to_end(&mut start);
            let drained = read.and_then(|_| io::copy(&mut errors, &mut io::sink()));
            drained
                .map_or_else(|error| error.to_string(), |_| String::from_utf8_lossy(&start).into())
        });
        let frames = BufReader::new(child.stdout.take().expect("it is a pipe"));
        Ok(Self { input, child, frames, complaints: Some(complaints), is_empty: true, _copy: copy })
    }

    /// The next PAM picture. A stream that ends or is cut short gives nothing: `end` tells which.
    fn frame(&mut self) -> Result<Option<Picture>, Error> {
        let Ok(decoder) = PnmDecoder::new(&mut self.frames) else { return Ok(None) };
        let (width, height) = decoder.dimensions();
        check_size(width, height)?;
        let mut samples = vec![0; 4 * width as usize * height as usize];
        if decoder.total_bytes() != samples.len() as u64
            || decoder.read_image(&mut samples).is_err()
        {
            return Ok(None);
        }
        Ok(Picture::new(width, height, Channels::Rgba, samples).ok())
    }

    /// ffmpeg patches up a damaged video and goes on, so any complaint is a failure.
    fn end(&mut self) -> Result<(), Error> {
        // It cannot exit while it has output that nobody reads.
        let unread = io::copy(&mut self.frames, &mut io::sink());
        let unread = unread.map_err(|source| self.input.unreadable(source))?;
        let status = self.child.wait().map_err(|source| self.input.unreadable(source))?;
        let complaints = self.complaints.take().and_then(|thread| thread.join().ok());
        let reason = match complaints.unwrap_or_default().lines().next() {
            // A line starts with the name and the address of the part that wrote it.
            Some(line) => line.split_once("] ").map_or(line, |(_, text)| text).to_owned(),
            None if !status.success() => status.to_string(),
            None if unread > 0 => "ffmpeg wrote something other than frames".to_owned(),
            None if self.is_empty => "it has no frames".to_owned(),
            None => return Ok(()),
        };
        Err(Error::Video { path: self.input.path.clone(), reason })
    }
}

impl Iterator for Video<'_> {
    type Item = Result<Picture, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.complaints.as_ref()?;
        let _span = tracing::info_span!("decode").entered();
        match self.frame() {
            Ok(None) => self.end().err().map(Err),
            Ok(Some(picture)) => {
                self.is_empty = false;
                Some(Ok(picture))
            }
            Err(error) => {
                self.complaints = None;
                Some(Err(error))
            }
        }
    }
}

impl Drop for Video<'_> {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
