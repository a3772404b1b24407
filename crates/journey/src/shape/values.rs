//! Strings, numbers and lists that hold only what the format allows.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::LazyLock;

use project_state_base::Timestamp;
use regex_lite::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) type Strings = Vec<String>;
pub(crate) type Filled = Chars<1>;
pub(crate) type Distinct<T = String> = List<T, 0, true>;
pub(crate) type NonEmpty<T = String> = List<T, 1, false>;
pub(crate) type NonEmptyDistinct<T = String> = List<T, 1, true>;

/// A regular expression that is compiled when it is first used.
pub(crate) struct Pattern(LazyLock<Option<Regex>>);

/// A [`Pattern`] from a literal. Each has a test that fails if it does not compile.
macro_rules! pattern {
    ($source:expr) => {
        $crate::shape::values::Pattern::new(|| ::regex_lite::Regex::new($source).ok())
    };
}
pub(crate) use pattern;

impl Pattern {
    pub(crate) const fn new(compile: fn() -> Option<Regex>) -> Self {
        Self(LazyLock::new(compile))
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }

    pub(crate) fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(|regex| regex.find_iter(text)).map(|found| found.as_str())
    }
}

/// Implements `JsonSchema` with a schema that is written out where it is used.
macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

/// A field that may be left out. Unlike an `Option`, it does not take null.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub(crate) struct Optional<T>(pub(crate) Option<T>);

impl<T> Optional<Option<T>> {
    /// The value, unless it is left out or null.
    pub(crate) fn given(&self) -> Option<&T> {
        self.0.as_ref()?.as_ref()
    }
}

impl<T> Default for Optional<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> From<T> for Optional<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Optional<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Optional<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}

inline_schema!([T: JsonSchema] Optional<T>, |generator| generator.subschema_for::<T>());

/// A string of `MIN` to `MAX` characters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Chars<const MIN: usize, const MAX: usize = { usize::MAX }>(pub(crate) String);

impl<const MIN: usize, const MAX: usize> TryFrom<String> for Chars<MIN, MAX> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.chars().count() {
            0 if MIN > 0 => Err("it must not be empty".into()),
            length if length < MIN => Err(format!("it must have at least {MIN} characters")),
            length if length > MAX => Err(format!("it must have at most {MAX} characters")),
            _ => Ok(Self(text)),
        }
    }
}

inline_schema!([const MIN: usize, const MAX: usize] Chars<MIN, MAX>, |_| match MAX {
    usize::MAX => json_schema!({"type": "string", "minLength": MIN}),
    _ => json_schema!({"type": "string", "minLength": MIN, "maxLength": MAX}),
});

/// A whole number from `MIN` to `MAX`, which may be written as `3.0`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Whole<const MIN: u64, const MAX: u64 = LARGEST_WHOLE>(pub(crate) u64);

/// The largest that every JSON reader holds exactly.
const LARGEST_WHOLE: u64 = (1 << 53) - 1;

impl<const MIN: u64, const MAX: u64> TryFrom<f64> for Whole<MIN, MAX> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        match (number.fract() == 0.0 && (MIN as f64..=MAX as f64).contains(&number), MAX) {
            (true, _) => Ok(Self(number as u64)),
            (false, LARGEST_WHOLE) => Err(format!("it must be a whole number from {MIN} up")),
            (false, _) => Err(format!("it must be a whole number from {MIN} to {MAX}")),
        }
    }
}

inline_schema!([const MIN: u64, const MAX: u64] Whole<MIN, MAX>, |_| {
    json_schema!({"type": "integer", "minimum": MIN, "maximum": MAX})
});

/// A number from 0 to 1.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Confidence(f64);

impl TryFrom<f64> for Confidence {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if (0.0..=1.0).contains(&number) { Ok(Self(number)) } else { Err("it must be a number from 0 to 1") }
    }
}

inline_schema!([] Confidence, |_| json_schema!({"type": "number", "minimum": 0, "maximum": 1}));

/// A boolean for which the format allows only one value.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "bool")]
pub(crate) struct Always<const VALUE: bool>(bool);

impl<const VALUE: bool> TryFrom<bool> for Always<VALUE> {
    type Error = String;

    fn try_from(value: bool) -> Result<Self, String> {
        if value == VALUE { Ok(Self(value)) } else { Err(format!("it must be {VALUE}")) }
    }
}

inline_schema!([const VALUE: bool] Always<VALUE>, |_| json_schema!({"type": "boolean", "enum": [VALUE]}));

/// A list of at least `MIN` items, which are all different if `DISTINCT`.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub(crate) struct List<T, const MIN: usize, const DISTINCT: bool>(pub(crate) Vec<T>);

impl<T, const MIN: usize, const DISTINCT: bool> Deref for List<T, MIN, DISTINCT> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de> + Serialize, const MIN: usize, const DISTINCT: bool> Deserialize<'de>
    for List<T, MIN, DISTINCT>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = Vec::<T>::deserialize(deserializer)?;
        let different = || items.iter().map(|item| serde_json::to_string(item).ok()).collect::<BTreeSet<_>>().len();
        match items.len() {
            count if count < MIN => Err(D::Error::custom(format!("it must have at least {MIN} item"))),
            count if DISTINCT && count > 1 && different() < count => Err(D::Error::custom("it lists an item twice")),
            _ => Ok(Self(items)),
        }
    }
}

inline_schema!([T: JsonSchema, const MIN: usize, const DISTINCT: bool] List<T, MIN, DISTINCT>, |generator| {
    json_schema!({"type": "array", "items": generator.subschema_for::<T>(), "minItems": MIN, "uniqueItems": DISTINCT})
});

/// Declares strings of a fixed form, each with a test and the schema keyword that says the same.
macro_rules! forms {
    ($($name:ident, $example:literal, $keyword:literal: $value:literal $(, by $test:expr)?;)+) => {$(
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub(crate) struct $name(pub(crate) String);

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                let fits: fn(&str) -> bool = forms!(@test $value $($test)?);
                if fits(&text) { Ok(Self(text)) } else { Err(concat!("it must look like ", $example)) }
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        inline_schema!([] $name, |_| json_schema!({"type": "string", $keyword: $value}));
    )+

        #[test]
        fn each_form_takes_its_example_and_nothing_more() {$(
            $name::try_from($example.to_owned()).unwrap();
            $name::try_from(concat!($example, " /").to_owned()).unwrap_err();
        )+}
    };
    (@test $value:literal $test:expr) => { $test };
    (@test $value:literal) => {
        |text| {
            static FORM: Pattern = pattern!($value);
            FORM.is_match(text)
        }
    };
}

forms! {
    Stamp, "2027-02-03T08:15:00Z", "format": "date-time", by is_stamp;
    Day, "2027-02-03", "format": "date", by is_day;
    Url, "https://example.org/page", "format": "uri", by is_url;
    Sha256, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "pattern": "^[a-f0-9]{64}$";
    ProjectId, "DC-FERRY-01", "pattern": "^DC-[A-Z0-9-]+$";
    EvidenceId, "E-001", "pattern": "^E-[0-9]{3,}$";
    AssumptionId, "A-001", "pattern": "^A-[0-9]{3,}$";
    InsightId, "I-001", "pattern": "^I-[0-9]{3,}$";
    PovId, "POV-001", "pattern": "^POV-[0-9]{3,}$";
    IdeaId, "IDEA-001", "pattern": "^IDEA-[0-9]{3,}$";
    PrototypeId, "PROTO-001", "pattern": "^PROTO-[0-9]{3,}$";
    ExperimentId, "EXP-001", "pattern": "^EXP-[0-9]{3,}$";
    StudyId, "STUDY-001", "pattern": "^STUDY-[0-9]{3,}$";
    PacketId, "ESP-001", "pattern": "^ESP-[0-9]{3,}$";
    ReviewId, "DR-001", "pattern": "^DR-[0-9]{3,}$";
    ParticipantId, "P-001", "pattern": "^P-[0-9]{3,}$";
    ParticipantIdOrEmpty, "P-001", "pattern": "^(P-[0-9]{3,})?$";
    RealityPacketId, "RP-001", "pattern": "^RP-[0-9]{3,}$";
    RealityCheckId, "RC-001", "pattern": "^RC-[0-9]{3,}$";
    SourceId, "SRC-001", "pattern": "^SRC-[0-9]{3,}$";
    PersonaId, "SP-001", "pattern": "^SP-[0-9]{3,}$";
    RoundId, "CR-001", "pattern": "^CR-[0-9]{3,}$";
    RoundName, "CR-001", "pattern": "^CR-[A-Z0-9-]+$";
    SessionId, "PS-001", "pattern": "^PS-[0-9]{3,}$";
    PromptId, "UP-001", "pattern": "^UP-[0-9]{3,}$";
    ContributionId, "UC-001", "pattern": "^UC-[0-9]{3,}$";
    GuidanceId, "UG-001", "pattern": "^UG-[0-9]{3,}$";
    AdaptationId, "UA-001", "pattern": "^UA-[0-9]{3,}$";
    ArtifactId, "VA-001", "pattern": "^VA-[A-Z0-9][A-Z0-9-]*$";
    ElementId, "note-1", "pattern": "^[A-Za-z][A-Za-z0-9._-]*$";
    ManifestPath, ".design-council/artifacts/VA-001/manifest.json", "pattern": r"^\.design-council/artifacts/VA-[A-Z0-9][A-Z0-9-]*/manifest\.json$";
    FileName, "source.json", "pattern": r"^[^/\\]+$";
    HtmlName, "map.html", "pattern": r"^[^/\\]+\.html$";
    SvgName, "map.svg", "pattern": r"^[^/\\]+\.svg$";
    MarkdownName, "map.md", "pattern": r"^[^/\\]+\.md$";
}

impl From<Timestamp> for Stamp {
    fn from(time: Timestamp) -> Self {
        Self(time.to_string())
    }
}

/// Whether `text` is `layout` with a digit for each `0`.
fn has_layout(text: &str, layout: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() == layout.len() && text.bytes().zip(layout.bytes()).all(fits)
}

fn is_day(text: &str) -> bool {
    has_layout(text, "0000-00-00") && text.parse::<Timestamp>().is_ok()
}

fn is_stamp(text: &str) -> bool {
    let Some((clock, rest)) = text.split_at_checked(19) else { return false };
    let fraction = rest.strip_prefix('.').filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit()));
    let zone = fraction.map_or(rest, |digits| digits.trim_start_matches(|c: char| c.is_ascii_digit()));
    has_layout(clock, "0000-00-00T00:00:00")
        && ["Z", "+00:00", "-00:00"].iter().any(|layout| has_layout(zone, layout))
        && format!("{clock}{zone}").parse::<Timestamp>().is_ok()
}

fn is_url(text: &str) -> bool {
    static URL: Pattern = pattern!(r"^[A-Za-z][A-Za-z0-9+.-]*:\S+$");
    URL.is_match(text)
}
