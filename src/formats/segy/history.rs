//! The records of the runs that made a file, oldest first: in blank cards, and then in extended text headers.

use super::text::{self, CARD_BYTES, CARD_LABEL, CARDS, Charset, RECORD_BYTES};
use crate::formats::record::{self, FIRST_MARK, Record};

/// The first card of each extended header that is ours.
const STANZA: &str = "((Undula: History))";
/// A card's last two bytes are left alone, since some programs keep a line ending there.
const WIDTH: usize = CARD_BYTES - CARD_LABEL - 2;
/// Earlier runs are dropped, oldest first, to keep to ten extended headers.
const MOST_LINES: usize = 10 * (CARDS - 1);
const LEFT_OUT: &str = "runs left out: ";

/// The lines of the records in a file's text headers.
pub fn lines(text: &[u8]) -> Vec<String> {
    let words = text::cards(text).map(|card| card[CARD_LABEL..][..WIDTH].trim_end().to_owned());
    words.filter(|words| record::is_line(words)).collect()
}

pub fn is_card(card: &str) -> bool {
    record::is_line(&card[CARD_LABEL..])
}

/// The lines of each run's record.
pub struct History(Vec<Vec<String>>);

impl History {
    /// Takes the records out of `text`, which is left as it was before the first.
    pub fn take(text: &mut Vec<u8>) -> Self {
        let runs = lines(text).chunk_by(|_, next| !next.starts_with(FIRST_MARK)).map(<[_]>::to_vec).collect();
        let cards: Vec<String> = text::cards(text).collect();
        (0..cards.len()).filter(|&card| is_card(&cards[card])).for_each(|card| put(text, card, ""));
        let is_ours = |index: usize| index > 0 && cards[index * CARDS].starts_with(STANZA);
        let records = text.chunks(RECORD_BYTES).enumerate().filter(|(index, _)| !is_ours(*index));
        *text = records.flat_map(|(_, record)| record).copied().collect();
        Self(runs)
    }

    pub fn add(&mut self, record: &Record) {
        self.0.push(record.lines(WIDTH));
        self.shorten(MOST_LINES, self.0.len() - 1);
    }

    /// Keeps the latest records that the first header has room for. Gives false if that is not all of them.
    pub fn fit(&mut self, text: &[u8]) -> bool {
        self.shorten(text::blank_cards(text).len(), self.0.len()) == 0
    }

    /// Drops up to `most_runs` of the oldest records to keep to `most_lines`, and gives their number.
    fn shorten(&mut self, most_lines: usize, most_runs: usize) -> usize {
        let runs = &mut self.0;
        let mut length: usize = runs.iter().map(Vec::len).sum();
        if length <= most_lines {
            return 0;
        }
        let mut left_out = 0_usize;
        // One line is kept back to say so.
        let oldest = runs[..most_runs].iter().take_while(|run| {
            let must_go = length >= most_lines;
            if must_go {
                let earlier = run[0].strip_prefix(FIRST_MARK).and_then(|words| words.strip_prefix(LEFT_OUT));
                left_out = left_out.saturating_add(earlier.and_then(|count| count.parse().ok()).unwrap_or(1));
                length -= run.len();
            }
            must_go
        });
        let dropped = oldest.count();
        if dropped > 0 {
            runs.splice(..dropped, [vec![format!("{FIRST_MARK}{LEFT_OUT}{left_out}")]]);
        }
        dropped
    }

    /// Whole records go into the first header's blank cards while these suffice.
    pub fn put_into(self, text: &mut Vec<u8>) {
        let blank = text::blank_cards(text);
        let ends = self.0.iter().scan(0, |end, run| {
            *end += run.len();
            Some(*end)
        });
        let fitting = ends.take_while(|&end| end <= blank.len()).last().unwrap_or(0);
        let lines = self.0.concat();
        let (first, rest) = lines.split_at(fitting);
        // Cards side by side are easier to read than the gaps between the input's paragraphs.
        let together = blank.chunk_by(|a, b| a + 1 == *b).rfind(|cards| cards.len() >= first.len());
        together.unwrap_or(&blank).iter().zip(first).for_each(|(&card, line)| put(text, card, line));

        let mut extended = Vec::new();
        for lines in rest.chunks(CARDS - 1) {
            let mut record = [0; RECORD_BYTES];
            Charset::Ebcdic.encode(STANZA, &mut record);
            lines.iter().zip(1..).for_each(|(line, card)| put(&mut record, card, line));
            extended.extend(record);
        }
        // Nothing may follow the stanza that ends the text.
        let is_closed = text[RECORD_BYTES..].chunks(RECORD_BYTES).any(text::is_end_stanza);
        let place = if is_closed { RECORD_BYTES } else { text.len() };
        text.splice(place..place, extended);
    }
}

fn put(text: &mut [u8], card: usize, line: &str) {
    let charset = Charset::of(&text[card / CARDS * RECORD_BYTES..][..RECORD_BYTES]);
    let card = &mut text[card * CARD_BYTES..][..CARD_BYTES];
    // A NUL would end the header for a program that reads it as a C string.
    card.chunks_mut(1).filter(|byte| byte[0] == 0).for_each(|byte| charset.encode("", byte));
    charset.encode(line, &mut card[CARD_LABEL..][..WIDTH]);
}
