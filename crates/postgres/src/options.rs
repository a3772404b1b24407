//! The connection options in force: those of the address, and else those of libpq's variables.
//!
//! An error names the option and never its value, which a wrong separator can fill with a password.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use project_state_base::{Code, Error, Result};

use crate::keywords::{KEYWORDS, Support, current_spelling};
use crate::url;

struct Setting {
    value: Vec<u8>,
    /// The variable that it came from, if the address did not have it.
    variable: Option<&'static str>,
}

pub(crate) struct Options {
    settings: BTreeMap<&'static str, Setting>,
    home: Option<String>,
}

impl Options {
    /// Fails on any option that we would otherwise have to ignore.
    pub(crate) fn read(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut settings = written_in(url)?;
        let from_variable = |name, value: String| Setting { value: value.into(), variable: Some(name) };
        for keyword in KEYWORDS {
            if let Some(setting) = keyword.variable.and_then(|name| Some(from_variable(name, variable(name)?))) {
                settings.entry(keyword.name).or_insert(setting);
            }
        }
        if variable("PGREQUIRESSL").is_some_and(|flag| flag.starts_with('1')) {
            settings.entry("sslmode").or_insert(from_variable("PGREQUIRESSL", "require".into()));
        }
        let options = Self { settings, home: variable("HOME") };
        options.check_support()?;
        Ok(options)
    }

    fn check_support(&self) -> Result<()> {
        for keyword in KEYWORDS {
            let Some(value) = self.bytes(keyword.name) else { continue };
            match keyword.support {
                Support::Never => return Err(self.refusal(keyword.name, "is not supported")),
                Support::Only(values) if !values.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(value)) => {
                    return Err(self.refusal(keyword.name, &format!("is supported only as {}", values.join(", "))));
                }
                _ if keyword.name != "password" && str::from_utf8(value).is_err() => {
                    return Err(self.refusal(keyword.name, "is not UTF-8"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// As in libpq, an empty value hides the variable and stands for the default.
    pub(crate) fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.settings.get(name).map(|setting| &setting.value[..]).filter(|value| !value.is_empty())
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.bytes(name)?).ok()
    }

    /// The path of the file `name` in libpq's own folder, if it is there.
    pub(crate) fn default_file(&self, name: &str) -> Option<String> {
        Some(format!("{}/.postgresql/{name}", self.home.as_ref()?)).filter(|path| Path::new(path).exists())
    }

    /// The items between commas, empty ones too.
    pub(crate) fn list(&self, name: &str) -> Vec<&str> {
        self.text(name).map(|list| list.split(',').collect()).unwrap_or_default()
    }

    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let number = self.text(name).map(|text| text.trim().parse()).transpose();
        number.map_err(|_| self.refusal(name, "is not a whole number in its range"))
    }

    /// What the value means, among `choices`. An empty one is refused: it is what a shell leaves of
    /// `sslmode=$MODE`, and the default is the weaker choice.
    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(Setting { value, .. }) = self.settings.get(name) else { return Ok(None) };
        match choices.iter().find(|(word, _)| word.as_bytes().eq_ignore_ascii_case(value)) {
            Some((_, meaning)) => Ok(Some(*meaning)),
            None => {
                let words = Vec::from_iter(choices.iter().map(|(word, _)| *word));
                Err(self.refusal(name, &format!("must be one of {}", words.join(", "))))
            }
        }
    }

    pub(crate) fn refusal(&self, name: &str, cause: &str) -> Error {
        let (place, next_step) = match self.settings.get(name).and_then(|setting| setting.variable) {
            Some(variable) => (variable, format!("change or unset {variable} for project-state")),
            None => ("the store's address", format!("change `{name}` in the address, or take it out")),
        };
        Error::new(Code::SettingInvalid, format!("`{name}` in {place} {cause}"), next_step)
    }
}

/// Of two values for one keyword, the later stands.
fn written_in(url: &str) -> Result<BTreeMap<&'static str, Setting>> {
    let mut settings = BTreeMap::new();
    for (name, value) in url::pairs(url)? {
        let (name, value) = current_spelling(&name, &value);
        let keyword = KEYWORDS.iter().find(|keyword| keyword.name == name).ok_or_else(|| unknown(name, url))?;
        settings.insert(keyword.name, Setting { value: value.into(), variable: None });
    }
    Ok(settings)
}

fn unknown(name: &str, url: &str) -> Error {
    // An `&` in `password=` turns the rest of the password into what looks like an option.
    let before_password = url.split_once("password=").map(|(before, _)| before);
    let may_be_secret = before_password.is_some_and(|before| !before.contains(&format!("{name}=")));
    if may_be_secret || !name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)) {
        return url::invalid("has an option that is not known, or an `&` that is not percent-encoded, as %26");
    }
    let message = format!("`{name}` in the store's address is not an option that project-state knows");
    Error::new(Code::SettingInvalid, message, "correct its spelling, or take it out")
}
