//! The values a console variable can hold, and their text form.

use glam::Vec3;

/// A variable's type, with its limits.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Bool,
    /// A whole number within an inclusive range.
    Int(u32, u32),
    /// A finite number within an inclusive range.
    Float(f32, f32),
    /// Three numbers, none negative.
    Color,
    Choice(&'static [&'static str]),
    Text,
}

/// A variable's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(u32),
    Float(f32),
    Color(Vec3),
    /// A choice or free text, in lower case.
    Text(String),
}

impl Kind {
    /// The type's name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int(..) => "int",
            Self::Float(..) => "float",
            Self::Color => "color",
            Self::Choice(_) => "choice",
            Self::Text => "text",
        }
    }

    /// The values it takes, in words.
    pub fn range(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Int(min, max) => format!("a whole number from {min} to {max}"),
            Self::Float(min, max) => format!("a number from {min} to {max}"),
            Self::Color => "r,g,b, none negative".into(),
            Self::Choice(names) => format!("one of {}", names.join(", ")),
            Self::Text => "a name".into(),
        }
    }

    /// Reads a value of this type, ignoring letter case. `None` if the text is no such value or is out of range.
    pub fn parse(&self, text: &str) -> Option<Value> {
        let text = text.trim().to_lowercase();
        let value = match self {
            Self::Bool => Value::Bool(match text.as_str() {
                "true" | "on" | "1" => true,
                "false" | "off" | "0" => false,
                _ => return None,
            }),
            Self::Int(..) => Value::Int(text.parse().ok()?),
            Self::Float(..) => Value::Float(text.parse().ok()?),
            Self::Color => {
                let parts: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
                Value::Color(Vec3::from_array(parts?.try_into().ok()?))
            }
            Self::Choice(_) | Self::Text => Value::Text(text),
        };
        self.allows(&value).then_some(value)
    }

    /// Whether `value` has this type and lies in its range.
    pub fn allows(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Bool, Value::Bool(_)) => true,
            (Self::Int(min, max), Value::Int(value)) => (min..=max).contains(&value),
            (Self::Float(min, max), Value::Float(value)) => (min..=max).contains(&value),
            (Self::Color, Value::Color(color)) => color.is_finite() && color.min_element() >= 0.0,
            (Self::Choice(names), Value::Text(text)) => names.contains(&text.as_str()),
            (Self::Text, Value::Text(text)) => !text.is_empty(),
            _ => false,
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Color(color) => write!(f, "{},{},{}", color.x, color.y, color.z),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// A Rust type that a variable can have.
pub trait CvarType: Sized {
    /// The kind of a variable declared without a range.
    const KIND: Kind;
    fn into_value(self) -> Value;
    /// `None` if the value has another type.
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! plain_types {
    ($($type:ty => $variant:ident, $kind:expr;)*) => {$(
        impl CvarType for $type {
            const KIND: Kind = $kind;

            fn into_value(self) -> Value {
                Value::$variant(self)
            }

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant(inner) = value { Some(inner.to_owned()) } else { None }
            }
        }
    )*};
}

plain_types! {
    bool => Bool, Kind::Bool;
    u32 => Int, Kind::Int(0, u32::MAX);
    f32 => Float, Kind::Float(f32::MIN, f32::MAX);
    Vec3 => Color, Kind::Color;
    String => Text, Kind::Text;
}
