//! Cookies and profiles, each stored once among the words however many lights have it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::Error;
use crate::gpu::WordPool;
use crate::scene::{Cookie, LightPattern, LightProfile};
use crate::shared::*;

#[derive(Default)]
pub struct Patterns {
    /// The words of each, and how many lights use them, by its address.
    stored: HashMap<usize, (Range<u32>, u32)>,
    /// By node slot. They keep those addresses from being used again.
    held: HashMap<u32, LightPattern>,
}

impl Patterns {
    /// Gives a slot's light this pattern in place of its last. Returns the first words of the cookie and the profile, or 0.
    pub fn assign(
        &mut self,
        slot: u32,
        pattern: Option<&LightPattern>,
        words: &mut WordPool,
    ) -> Result<[u32; 2], Error> {
        let mut starts = [0; 2];
        // The new one is counted first, so that what both have stays where it is.
        let old = match pattern {
            Some(pattern) => {
                starts[0] = self.acquire(&pattern.cookie, cookie_words, words)?;
                starts[1] = self.acquire(&pattern.profile, profile_words, words)?;
                self.held.insert(slot, pattern.clone())
            }
            None if self.held.is_empty() => None,
            None => self.held.remove(&slot),
        };
        if let Some(old) = old {
            self.release(&old.cookie, words)?;
            self.release(&old.profile, words)?;
        }
        Ok(starts)
    }

    fn acquire<T>(
        &mut self,
        item: &Option<Arc<T>>,
        encode: fn(&T) -> Vec<u32>,
        words: &mut WordPool,
    ) -> Result<u32, Error> {
        let Some(item) = item else { return Ok(0) };
        let (run, users) = self.stored.entry(Arc::as_ptr(item).addr()).or_default();
        if *users == 0 {
            *run = words.replace(0..0, &encode(item))?;
        }
        *users += 1;
        Ok(run.start)
    }

    fn release<T>(&mut self, item: &Option<Arc<T>>, words: &mut WordPool) -> Result<(), Error> {
        let Some(address) = item.as_ref().map(|item| Arc::as_ptr(item).addr()) else { return Ok(()) };
        let Some((run, users)) = self.stored.get_mut(&address) else { return Ok(()) };
        *users -= 1;
        if *users == 0 {
            words.replace(run.clone(), &[])?;
            self.stored.remove(&address);
        }
        Ok(())
    }
}

fn header(size: [u32; 2], angles: [f32; 2]) -> [u32; PATTERN_VALUES as usize] {
    [size[0] as f32, size[1] as f32, angles[0], angles[1]].map(f32::to_bits)
}

fn cookie_words(cookie: &Cookie) -> Vec<u32> {
    let texels = (0..cookie.rgba().len() / 4).map(|index| {
        let roots = (cookie.color(index).map(f32::sqrt) * Vec3::new(2047.0, 2047.0, 1023.0) + 0.5).as_uvec3();
        roots.x | roots.y << 11 | roots.z << 22
    });
    header(cookie.size(), [0.0; 2]).into_iter().chain(texels).collect()
}

fn profile_words(profile: &LightProfile) -> Vec<u32> {
    header(profile.size, profile.vertical).into_iter().chain(profile.values.iter().map(|it| it.to_bits())).collect()
}
