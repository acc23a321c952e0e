//! `lucerna devices`.

use std::io::Write;

use anyhow::Result;
use lucerna::ash::vk::PhysicalDeviceType as Kind;
use lucerna::host::{DeviceInfo, Vulkan};

use crate::session::Session;

pub fn run(session: &Session, out: &mut impl Write) -> Result<()> {
    let devices = Vulkan::devices(&session.options)?;
    let chosen = DeviceInfo::choose(&devices, session.options.device.as_deref())?.index;
    for DeviceInfo { index, name, driver, kind, version: [major, minor, patch], missing } in devices {
        let kind = match kind {
            Kind::DISCRETE_GPU => "discrete GPU",
            Kind::INTEGRATED_GPU => "integrated GPU",
            Kind::VIRTUAL_GPU => "virtual GPU",
            Kind::CPU => "CPU",
            _ => "other",
        };
        let mark = if index == chosen { '*' } else { ' ' };
        writeln!(out, "{mark} {index}  {name}: {kind}, Vulkan {major}.{minor}.{patch}, {driver}")?;
        if !missing.is_empty() {
            writeln!(out, "     unsuitable: lacks {}", missing.join(", "))?;
        }
    }
    Ok(())
}
