//! Text headers: records of 40 cards of 80 characters, in EBCDIC or ASCII.

use std::sync::LazyLock;

pub const RECORD_BYTES: usize = 3200;
pub const CARD_BYTES: usize = 80;
pub const CARDS: usize = RECORD_BYTES / CARD_BYTES;
/// The "C12 " that begins a card.
pub const CARD_LABEL: usize = 4;

/// Code page 37's byte for each printable ASCII character, from the space on.
const EBCDIC: &[u8; 95] = b"\
    \x40\x5a\x7f\x7b\x5b\x6c\x50\x7d\x4d\x5d\x5c\x4e\x6b\x60\x4b\x61\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\
    \xf8\xf9\x7a\x5e\x4c\x7e\x6e\x6f\x7c\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xd1\xd2\xd3\xd4\xd5\xd6\
    \xd7\xd8\xd9\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xba\xe0\xbb\xb0\x6d\x79\x81\x82\x83\x84\x85\x86\x87\
    \x88\x89\x91\x92\x93\x94\x95\x96\x97\x98\x99\xa2\xa3\xa4\xa5\xa6\xa7\xa8\xa9\xc0\x4f\xd0\xa1";

static FROM_EBCDIC: LazyLock<[Option<char>; 256]> = LazyLock::new(|| {
    let mut characters = [None; 256];
    EBCDIC.iter().zip(' '..).for_each(|(&code, character)| characters[usize::from(code)] = Some(character));
    characters
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    Ebcdic,
    Ascii,
}

impl Charset {
    /// The one in which more of the record is letters, digits and spaces. Cards of ours settle it, since a
    /// value in them may be all punctuation, which the other set takes for letters.
    pub fn of(record: &[u8]) -> Self {
        let has_our_card = |charset: &Self| {
            let mut name = [0; 6];
            charset.encode("UNDULA", &mut name);
            record.chunks_exact(CARD_BYTES).any(|card| card[CARD_LABEL..].starts_with(&name))
        };
        if let Some(charset) = [Self::Ebcdic, Self::Ascii].into_iter().find(has_our_card) {
            return charset;
        }
        let plain = |charset: Self| {
            let characters = record.iter().filter_map(|&byte| charset.character(byte));
            characters.filter(|&character| character == ' ' || character.is_ascii_alphanumeric()).count()
        };
        if plain(Self::Ascii) > plain(Self::Ebcdic) { Self::Ascii } else { Self::Ebcdic }
    }

    fn character(self, byte: u8) -> Option<char> {
        match self {
            Self::Ascii => (b' '..=b'~').contains(&byte).then_some(byte.into()),
            Self::Ebcdic => FROM_EBCDIC[usize::from(byte)],
        }
    }

    /// Fills `bytes` with the printable ASCII of `text`, then spaces.
    pub fn encode(self, text: &str, bytes: &mut [u8]) {
        let printable = text.bytes().filter(|byte| (b' '..=b'~').contains(byte));
        for (byte, ascii) in bytes.iter_mut().zip(printable.chain(std::iter::repeat(b' '))) {
            *byte = if self == Self::Ascii { ascii } else { EBCDIC[usize::from(ascii - b' ')] };
        }
    }
}

/// Each card of one or more records, with a space for every byte that does not print.
pub fn cards(text: &[u8]) -> impl Iterator<Item = String> {
    text.chunks(RECORD_BYTES).flat_map(|record| {
        let charset = Charset::of(record);
        let readable = move |&byte: &u8| charset.character(byte).unwrap_or(' ');
        record.chunks(CARD_BYTES).map(move |card| card.iter().map(readable).collect())
    })
}

pub fn is_blank(card: &str) -> bool {
    let (label, rest) = card.split_at(CARD_LABEL);
    rest.trim().is_empty()
        && label.trim_start_matches(['C', 'c']).trim().bytes().all(|byte| byte.is_ascii_digit())
}

/// The first header's cards that may be written on. Bytes that we cannot print may be another alphabet.
pub fn blank_cards(text: &[u8]) -> Vec<usize> {
    let record = &text[..RECORD_BYTES];
    let charset = Charset::of(record);
    let endings: &[u8] = if charset == Charset::Ascii { b"\r\n" } else { b"\x0d\x15\x25" };
    let hides_nothing = |(column, byte): (usize, &u8)| {
        *byte == 0
            || charset.character(*byte).is_some()
            || (column >= CARD_BYTES - 2 && endings.contains(byte))
    };
    let cards = cards(record).zip(record.chunks(CARD_BYTES)).enumerate();
    let blank =
        cards.filter(|(_, (card, bytes))| is_blank(card) && bytes.iter().enumerate().all(hides_nothing));
    blank.map(|(index, _)| index).collect()
}

/// Whether a record closes extended text headers that were not counted.
pub fn is_end_stanza(record: &[u8]) -> bool {
    cards(record).collect::<String>().replace(' ', "").to_lowercase().contains("endtext))")
}

/// Whether bytes are text, perhaps padded with NULs, rather than a trace header, whose numbers are full of them.
pub fn is_text(bytes: &[u8]) -> bool {
    let written = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    written > 0 && !bytes[..written].contains(&0)
}

/// Whether bytes are surely not text: they have NULs, and small numbers that neither character set prints.
pub fn is_numbers(bytes: &[u8]) -> bool {
    !is_text(bytes) && bytes.iter().any(|byte| (1..=4).contains(byte))
}

/// The text header of traces that came with none.
pub fn new_header() -> Vec<u8> {
    let mut text = vec![0; RECORD_BYTES];
    for (card, number) in text.chunks_mut(CARD_BYTES).zip(1..) {
        let words = match number {
            1 => concat!("WRITTEN BY UNDULA ", env!("CARGO_PKG_VERSION")),
            2 => "BYTES: CDP 21, CDP X 181, CDP Y 185, INLINE 189, CROSSLINE 193",
            40 => "END TEXTUAL HEADER",
            _ => "",
        };
        Charset::Ebcdic.encode(&format!("C{number:2} {words}"), card);
    }
    text
}
