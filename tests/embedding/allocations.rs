//! A steady frame makes no heap allocation of its own.

use lucerna::glam::{DVec3, Vec3, dvec3, vec3};
use lucerna::scene::{CustomMaterial, Light, Material, Spot, Transform};
use lucerna::shaders::{Compiler, Glsl};

use crate::host::Host;
use crate::support::shapes::{ground, sphere};
use crate::support::{Outcome, Stage, look, matte};

#[test]
fn while_lights_objects_and_the_camera_move() -> Outcome {
    let (mut host, mut stage) = (Host::new()?, Stage::default());
    stage.put(ground(30.0, 30.0), matte(Vec3::ONE), Transform::IDENTITY)?;
    stage.sun(vec3(0.3, -1.0, 0.2))?;
    let ball = stage.model(sphere(0.5, 8), matte(Vec3::ONE))?;
    let bobs = Glsl::new("bob", "void material_vertex(inout MaterialVertex it) { it.position.y += material_time(); }");
    let shader = Compiler::default().material(Some(bobs), None)?;
    let custom = Some(CustomMaterial { reach: 1.0, animated: true, ..CustomMaterial::new(shader) });
    stage.put(sphere(0.5, 8), Material { custom, ..matte(Vec3::ONE) }, Transform::at(0.0, 1.0, 0.0))?;
    let mut movers = Vec::new();
    for i in 0..200 {
        let place = Transform::at(f64::from(i % 20) - 10.0, 2.0, f64::from(i / 20) - 5.0).facing(Vec3::NEG_Y);
        let light = Light { cast_shadows: i % 50 == 0, ..Light::spot(Vec3::ONE, 1.0, 4.0, Spot::degrees(40.0, 60.0)) };
        let node = if i % 10 == 5 { stage.add_object(None, place, ball.clone()) } else { stage.lamp(light, place) };
        movers.push((node?, place.translation));
    }
    let mut view = look([64, 36], dvec3(0.0, 8.0, 14.0), DVec3::ZERO);
    for number in 0..12 {
        let shift = DVec3::X * f64::from(number % 2) * 0.3;
        let counted = allocation_counter::measure(|| {
            movers.iter().for_each(|&(node, rest)| stage.set_translation(node, rest + shift).unwrap());
            view.camera.world_from_view.translation.x = shift.x;
            stage.set_time(shift.x as f32).unwrap();
            let recorded = host.frame(&stage, |mut frame| {
                frame.render(&mut view)?;
                Ok(frame.finish())
            });
            recorded.unwrap();
        });
        match number {
            0 => assert!(counted.count_total > 0, "allocations are counted"),
            1..6 => {}
            _ => assert_eq!(counted.count_total, 0, "frame {number}"),
        }
    }
    Ok(())
}
