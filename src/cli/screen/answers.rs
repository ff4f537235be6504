//! The questions that a terminal is asked, and what its answers mean.

use super::pixels::{Protocol, SixelLimits};

/// Whether kitty's protocol would take one black pixel, the terminal's name, and the pixels of a cell.
/// Last come the device attributes, which every terminal answers, so that nothing need be waited for after them.
pub const QUESTIONS: &str = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b[>0q\x1b[16t\x1b[c";
/// The colours and the largest size of a sixel image. Some terminals that have no sixel would scroll at these.
pub const SIXEL_QUESTIONS: &str = "\x1b[?1;1;0S\x1b[?2;4;0S\x1b[c";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers {
    has_kitty: bool,
    has_sixel: bool,
    pub name: Option<String>,
    pub cell: Option<[usize; 2]>,
    pub sixel_limits: SixelLimits,
}

pub fn has_inline_images(name: &str) -> bool {
    ["iTerm", "WezTerm", "mintty"].iter().any(|known| name.starts_with(known))
}

/// A cell's width and height, if they can be true.
pub fn plausible_cell(cell: [usize; 2]) -> Option<[usize; 2]> {
    cell.iter().all(|side| (2..=200).contains(side)).then_some(cell)
}

impl Answers {
    /// The environment's word counts only if the terminal gives no name, since it may be that of an outer one.
    pub fn protocol(&self, announced: Option<Protocol>) -> Option<Protocol> {
        match self.name.as_deref() {
            Some(name) if name.starts_with("tmux") => None,
            Some(name) if has_inline_images(name) => Some(Protocol::Iterm2),
            _ if self.has_kitty => Some(Protocol::Kitty),
            None if announced.is_some() => announced,
            _ => self.has_sixel.then_some(Protocol::Sixel),
        }
    }

    /// If the input so far ends in an answer, notes it and takes it out. True for the last answer.
    pub fn take_from(&mut self, input: &mut Vec<u8>) -> bool {
        let end = input.strip_suffix(b"\x1b\\").map_or(input.len(), <[u8]>::len);
        let Some(start) = input[..end].iter().rposition(|&byte| byte == 0x1b) else { return false };
        let (text, is_string) = (String::from_utf8_lossy(&input[start + 1..end]), end < input.len());
        let numbers = |before: &str, after: char| -> Option<Vec<usize>> {
            let list = text.strip_prefix(before)?.strip_suffix(after)?;
            list.split_terminator(';').map(|number| number.parse().ok()).collect()
        };
        let attributes = numbers("[?", 'c');
        if let Some(attributes) = &attributes {
            // The first is the terminal's class.
            self.has_sixel = attributes.iter().skip(1).any(|&attribute| attribute == 4);
        } else if let Some(&[height, width]) = numbers("[6;", 't').as_deref() {
            self.cell = plausible_cell([width, height]);
        } else if let Some(limit) = numbers("[?", 'S') {
            match limit[..] {
                [1, 0, colors @ (2..)] => self.sixel_limits.colors = colors,
                [2, 0, width @ (1..), height @ (1..)] => self.sixel_limits.size = [width, height],
                _ => {}
            }
        } else if let Some(name) = text.strip_prefix("P>|").filter(|_| is_string) {
            self.name = Some(name.to_owned());
        } else if text.starts_with("_G") && is_string {
            self.has_kitty = text.ends_with(";OK");
        } else {
            return false;
        }
        input.truncate(start);
        attributes.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The answers, and the input that was not one.
    fn hear(bytes: &str) -> (Answers, String) {
        let (mut answers, mut input) = (Answers::default(), Vec::new());
        for (k, byte) in bytes.bytes().enumerate() {
            input.push(byte);
            assert_eq!(answers.take_from(&mut input), k + 1 == bytes.len());
        }
        (answers, String::from_utf8(input).unwrap())
    }

    #[test]
    fn keys_among_the_answers_are_kept() {
        let (answers, keys) =
            hear("c\x1b[A\x1b_Gi=31;OK\x1b\\é\x1b\x1bP>|kitty(0.35)\x1b\\\x1b[6;20;9t\n\x1b[?62;c");
        assert_eq!(keys, "c\x1b[Aé\x1b\n");
        assert_eq!((answers.protocol(None), answers.cell), (Some(Protocol::Kitty), Some([9, 20])));
    }

    #[test]
    fn only_a_clear_yes_gives_pixels() {
        let protocol = |bytes, announced| hear(bytes).0.protocol(announced);
        assert_eq!(protocol("\x1b[?63;1;4;22c", None), Some(Protocol::Sixel));
        assert_eq!(protocol("\x1b[?4;6c", None), None, "a VT132");
        assert_eq!(protocol("\x1b[?64;14;42c", None), None);
        assert_eq!(protocol("\x1b_Gi=31;ENOTSUPPORTED:no\x1b\\\x1b[?62c", None), None);
        assert_eq!(protocol("\x1bP>|tmux 3.4\x1b\\\x1b[?1;2;4c", Some(Protocol::Iterm2)), None);
        assert_eq!(protocol("\x1bP>|XTerm(379)\x1b\\\x1b[?64c", Some(Protocol::Iterm2)), None);
    }

    #[test]
    fn failures_and_absurd_sizes_are_ignored() {
        assert_eq!(
            hear("\x1b[6;0;0t\x1b[?1;3;0S\x1b[?2;0;0;0S\x1b[?62c"),
            (Answers::default(), String::new())
        );
    }
}
