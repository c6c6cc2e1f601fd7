//! Numbers and expressions. Arithmetic is exact until a root or a function such as `sin` rules that out.

mod expression;
mod number;
mod number_words;
mod numeral;
mod parser;
mod tokens;

pub(crate) use self::expression::Expression;
pub(crate) use self::number_words::number_in_words;
pub(crate) use self::tokens::is_function;
