//! A model's own chat template, rendered as `transformers` renders it.

use std::fmt::Write;

use chrono::NaiveDate;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, ErrorKind, Value, context};
use thoughtloom_core::{Role, pattern};

const NAME: &str = "chat template";

/// What templates are told that today is. The real date would change every prompt, and so every reply, at midnight.
const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 1, 1).unwrap();

/// A template comes with the model's file, so its work is bounded. Real ones spend a few hundred steps on a turn.
const MOST_STEPS: u64 = 20_000_000;

pub(super) struct Template(Environment<'static>);

/// What a template is told beside the turns.
#[derive(Debug, Clone, Copy)]
pub(super) struct TemplateOptions {
    pub opens_reply: bool,
    pub thinks: bool,
}

impl Template {
    pub fn new(source: &str, bos_token: String, eos_token: String) -> Result<Self, String> {
        let mut jinja = Environment::new();
        jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(explain)?);
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        jinja.set_fuel(Some(MOST_STEPS));
        jinja.add_function("raise_exception", raise_exception);
        jinja.add_function("strftime_now", strftime_now);
        jinja.add_global("bos_token", bos_token);
        jinja.add_global("eos_token", eos_token);
        // `transformers` has a tag of its own that only marks what a model is trained on. `with` renders the same.
        let source = pattern!(r"(\{%[-+]?\s*(?:end)?)generation(\s*[-+]?%\})").replace_all(source, "${1}with${2}");
        jinja.add_template_owned(NAME, source.into_owned()).map_err(explain)?;
        Ok(Self(jinja))
    }

    pub fn render(&self, turns: &[(Role, String)], switches: TemplateOptions) -> Result<String, String> {
        self.render_as_given(turns, switches).or_else(|refusal| match turns {
            // Some templates have no place for a system turn.
            [(Role::System, system), (Role::User, first), later @ ..] => {
                let first = (Role::User, format!("{system}\n\n{first}"));
                self.render_as_given(&[&[first], later].concat(), switches)
            }
            _ => Err(refusal),
        })
    }

    fn render_as_given(&self, turns: &[(Role, String)], switches: TemplateOptions) -> Result<String, String> {
        let messages: Value = turns.iter().map(|(role, content)| context! { role => role.as_str(), content }).collect();
        let variables =
            context! { messages, add_generation_prompt => switches.opens_reply, enable_thinking => switches.thinks };
        self.0.get_template(NAME).and_then(|template| template.render(variables)).map_err(explain)
    }
}

fn raise_exception(message: String) -> Result<String, Error> {
    Err(Error::new(ErrorKind::InvalidOperation, message))
}

fn strftime_now(format: &str) -> Result<String, Error> {
    let mut text = String::new();
    write!(text, "{}", TODAY.and_time(chrono::NaiveTime::MIN).format(format))
        .map_err(|_| Error::new(ErrorKind::InvalidOperation, format!("{format:?} is no format of a date")))?;
    Ok(text)
}

fn explain(error: Error) -> String {
    thoughtloom_core::text::excerpt(&error.to_string(), 300)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(source: &str, turns: &[(Role, &str)]) -> Result<String, String> {
        let turns: Vec<_> = turns.iter().map(|&(role, text)| (role, text.to_owned())).collect();
        Template::new(source, "<s>".into(), "</s>".into())?
            .render(&turns, TemplateOptions { opens_reply: true, thinks: false })
    }

    #[test]
    fn it_has_what_transformers_adds_to_jinja() {
        let source = "{{ bos_token }}{{ strftime_now('%d %B %Y') }}\n  {% for m in messages %}\n  {% generation %}\n\
            {{ m.content.strip().upper() }}{% endgeneration %}\n{% endfor %}{{ eos_token }}";
        assert_eq!(render(source, &[(Role::User, " a<b ")]).unwrap(), "<s>01 January 2026\nA<B</s>");
    }

    #[test]
    fn a_system_turn_that_is_refused_joins_the_users() {
        let source =
            "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}";
        assert_eq!(render(source, &[(Role::System, "Be brief."), (Role::User, "Hi")]).unwrap(), "Be brief.\n\nHi");
    }

    #[test]
    fn a_template_that_never_ends_is_stopped() {
        let source = "{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}";
        assert!(render(source, &[]).unwrap_err().contains("fuel"));
    }
}
