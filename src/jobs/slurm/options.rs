//! The user's options for sbatch, some of which would undo ours.

use std::ffi::{OsStr, OsString};

use crate::error::{Error, Result};
use crate::jobs::printable;

/// Those that need care: the long name, the letter, and whether it takes a value.
const KNOWN: [(&str, Option<char>, bool); 15] = [
    ("array", Some('a'), true),
    ("chdir", Some('D'), true),
    ("clusters", Some('M'), true),
    ("cpus-per-gpu", None, true),
    ("dependency", Some('d'), true),
    ("help", Some('h'), false),
    ("kill-on-invalid-dep", None, true),
    ("output", Some('o'), true),
    ("parsable", None, false),
    ("quiet", Some('Q'), false),
    ("test-only", None, false),
    ("usage", None, false),
    ("version", Some('V'), false),
    ("wait", Some('W'), false),
    ("wrap", None, true),
];
/// Letters that take no value, so that another may follow in the same word.
const SWITCHES: [char; 4] = ['H', 'O', 's', 'v'];
/// Long options whose value, if they have any, must follow an `=`.
const LONG_SWITCHES: [&str; 16] = [
    "contiguous",
    "exclusive",
    "get-user-env",
    "hold",
    "ignore-pbs",
    "nice",
    "no-kill",
    "no-requeue",
    "overcommit",
    "oversubscribe",
    "propagate",
    "reboot",
    "requeue",
    "spread-job",
    "use-min-nodes",
    "verbose",
];

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    /// For every job.
    pub(super) common: Vec<OsString>,
    /// For the jobs that wait for none of ours.
    pub(super) first: Vec<OsString>,
    /// An `--array` up to its `%`.
    range: String,
    /// How many tasks of an array may run at once.
    pub limit: Option<usize>,
    pub(super) clusters: Option<String>,
    pub(super) output: Option<String>,
    pub(super) sets_cores_by_gpu: bool,
    pub wait: bool,
}

impl Options {
    pub fn read(words: &[OsString]) -> Result<Self> {
        let (mut options, mut words) = (Self::default(), words.iter().peekable());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if text == ":" || text == "--" {
                return Err(refusal(&text, "each task is one job of one process", "leave it out"));
            }
            if !is_option(word) {
                let hint = "write a value as --name=VALUE, in quotes if it has spaces, and the script's parameters before the `--`";
                return Err(refusal(&text, "it is no option, and would be taken for the job's script", hint));
            }
            let Some((switches, name, takes_value, rest)) = known(&text) else {
                // Joined to its option, a value cannot be taken for the script, even after a switch that we do not know.
                let mut whole = word.clone();
                if let Some(joint) = joint(&text)
                    && let Some(value) = words.next_if(|next| !is_option(next) && *next != ":")
                {
                    if value.is_empty() && joint.is_empty() {
                        return Err(refusal(&text, "its value is empty", "leave it out"));
                    }
                    whole.push(joint);
                    whole.push(value);
                }
                options.common.push(whole);
                continue;
            };
            options.common.extend(switches.chars().map(|letter| format!("-{letter}").into()));
            let value = match rest {
                _ if !takes_value && (text.starts_with("--") || rest.is_empty()) => "",
                _ if !takes_value => {
                    return Err(refusal(&text, "its letters are run together", "give each its own -"));
                }
                "" => words.next().and_then(|word| word.to_str()).unwrap_or_default(),
                _ => word.to_str().map_or("", |_| rest),
            };
            if takes_value && value.is_empty() {
                return Err(refusal(&text, "it needs a value, in UTF-8", &format!("write --{name}=VALUE")));
            }
            options.take(name, value)?;
        }
        Ok(options)
    }

    fn take(&mut self, name: &str, value: &str) -> Result<()> {
        let whole = format!("--{name}={value}");
        let refuse = |cause, hint| Err(refusal(&format!("--{name}"), cause, hint));
        match name {
            "array" => {
                let (range, limit) = value.split_once('%').map_or((value, None), |(a, b)| (a, Some(b)));
                self.range = range.to_owned();
                match limit.map(str::parse).transpose() {
                    Ok(limit) => self.limit = limit,
                    Err(_) => {
                        return refuse("what follows % is not a count", "--array=%8 runs 8 tasks at a time");
                    }
                }
            }
            "chdir" => return refuse("jobs run in the working directory", "change to that folder first"),
            "clusters" => self.clusters = Some(value.to_owned()),
            "cpus-per-gpu" => {
                self.sets_cores_by_gpu = true;
                self.common.push(whole.into());
            }
            "dependency" | "kill-on-invalid-dep" => self.first.push(whole.into()),
            "output" => self.output = Some(value.to_owned()),
            // We read the job's number from what sbatch prints.
            "parsable" | "quiet" => {}
            "wait" => self.wait = true,
            "wrap" => return refuse("undula writes the job's script", "leave it out"),
            _ => {
                return refuse(
                    "nothing would be submitted",
                    "--dry-run prints the scripts, to try with sbatch itself",
                );
            }
        }
        Ok(())
    }

    /// An `--array` may say again that there are `count` tasks, and nothing else.
    pub fn check_range(&self, count: usize) -> Result<()> {
        if self.range.is_empty() || self.range == format!("1-{count}") {
            return Ok(());
        }
        let hint = "to limit how many run at once, write --array=%8";
        Err(refusal(&format!("--array={}", self.range), "undula chooses the array's tasks", hint))
    }
}

/// The switches before a known option, its name, whether it takes a value, and what follows it in the word.
fn known(word: &str) -> Option<(&str, &'static str, bool, &str)> {
    if let Some(long) = word.strip_prefix("--") {
        // sbatch takes the start of a name for the name. Shorter starts than these could be other options.
        let (start, rest) = long.split_once('=').unwrap_or((long, ""));
        let shortest = |name: &str| if name == "cpus-per-gpu" { "cpus-per-g".len() } else { 3 };
        let is_it = |name: &str| start.len() >= shortest(name) && name.starts_with(start) && start != "par";
        let &(name, _, takes_value) = KNOWN.iter().find(|known| is_it(known.0))?;
        return Some(("", name, takes_value, rest));
    }
    let letters = word.strip_prefix('-')?;
    let rest = letters.trim_start_matches(SWITCHES);
    let letter = rest.chars().next()?;
    let &(name, _, takes_value) = KNOWN.iter().find(|known| known.1 == Some(letter))?;
    Some((&letters[..letters.len() - rest.len()], name, takes_value, &rest[1..]))
}

fn is_option(word: &OsStr) -> bool {
    matches!(word.as_encoded_bytes(), [b'-', _, ..])
}

/// What joins an option to its value, if the next word may be that.
fn joint(option: &str) -> Option<&'static str> {
    if let Some(start) = option.strip_prefix("--") {
        let is_switch = LONG_SWITCHES.iter().any(|name| name.starts_with(start));
        return (!is_switch && !start.contains('=')).then_some("=");
    }
    // -k is --no-kill.
    let letter = option.strip_prefix('-')?.trim_start_matches(SWITCHES);
    (letter.len() == 1 && letter != "k").then_some("")
}

fn refusal(option: &str, cause: &str, hint: &str) -> Error {
    Error::usage(format!("sbatch cannot be given `{}`: {cause}", printable(option))).hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(OsString::from).collect()
    }

    #[test]
    fn options_are_known_in_each_of_sbatchs_spellings() {
        let line = "-p gpu --dep afterok:3 -Ha%2 --wait-all-nodes=1 -W --parsable -Q -M east --out=x.log --export=NONE";
        let expected = Options {
            common: words("-pgpu -H --wait-all-nodes=1 --export=NONE"),
            first: words("--dependency=afterok:3"),
            limit: Some(2),
            clusters: Some("east".into()),
            output: Some("x.log".into()),
            wait: true,
            ..Options::default()
        };
        assert_eq!(Options::read(&words(line)), Ok(expected));
    }

    #[test]
    fn no_word_reaches_sbatch_that_it_could_take_for_the_script() {
        for switch in ["--exclusive", "--excl", "--hold", "--nice", "--no-requeue", "-k", "-Hk"] {
            let error = Options::read(&words(&format!("{switch} x.sh"))).unwrap_err();
            assert!(error.message.contains("`x.sh`"), "{switch}");
        }
        for line in ["-", "--hold -", "--time :", "-J "] {
            assert!(Options::read(&words(line)).is_err(), "{line}");
        }
        let options = Options::read(&words("--time 5 -Hp gpu --exclude a --novel x.sh -J -c 2 --exclusive"));
        assert_eq!(
            options.unwrap().common,
            words("--time=5 -Hpgpu --exclude=a --novel=x.sh -J -c2 --exclusive")
        );
    }

    #[test]
    fn options_that_would_break_the_job_are_refused() {
        for line in ["-D /tmp", "--test-only", "--wrap=true", "-n1 : -n2", "--array=%x", "--output", "-Wa3"] {
            assert!(Options::read(&words(line)).is_err(), "{line}");
        }
        for line in ["job.sh", "--time=5 job.sh", "--time 5 job.sh", "-t5 job.sh", "-H job.sh", "-W job.sh"] {
            assert!(Options::read(&words(line)).unwrap_err().message.contains("`job.sh`"), "{line}");
        }
        let range = |line| Options::read(&words(line)).unwrap().check_range(4).is_ok();
        assert_eq!(["--array=1-4%2", "-a %2", "--array=0-3", "-a2"].map(range), [true, true, false, false]);
    }
}
