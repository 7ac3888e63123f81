//! How a rule's states are shown: their colours, names and icons.

/// sRGB.
pub type Colour = [u8; 3];

pub const ICON_SIDE: usize = 31;

/// A pixel of an icon: a colour, and how much of it covers the background.
pub type Pixel = [u8; 4];

#[derive(Clone, Debug, Default)]
pub struct Looks {
    /// By state, as are the rest.
    pub colours: Vec<Colour>,
    /// Empty where a state has none.
    pub names: Vec<String>,
    /// Each is [`ICON_SIDE`] rows of as many pixels. There are none, or one for every state.
    pub icons: Vec<Vec<Pixel>>,
}

impl Looks {
    /// Each state's colour as 0xRRGGBB, and its name.
    pub(super) fn listed(states: &[(u32, &str)]) -> Looks {
        let colour = |&(hex, _): &(u32, &str)| [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8];
        let names = states.iter().map(|&(_, name)| name.into()).collect();
        Looks { colours: states.iter().map(colour).collect(), names, ..Looks::default() }
    }
}
