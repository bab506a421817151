//! Dispatches that read and write through any descriptor, at any index and any element.

use douze::{ResourceStates as States, *};

use super::calls::{DESCRIPTORS, World};
use super::commands::using;
use super::input::Input;
use crate::probe::{Access, Kind, Probe, Route};

impl World<'_> {
    /// Most often the descriptor is a new view of a resource, and the shader is of that sort.
    /// The rest of the heap holds whatever earlier calls have left there.
    pub(super) fn probe(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let (device, resource) = (&self.gpu.device, &self.find(input, |_| true)?);
        let (desc, slot) = (resource.desc(), input.below(DESCRIPTORS));
        let is_uav = desc.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS) && input.one_in(2);
        let place = self.views.cpu(slot);
        _ = match input.below(4) {
            3 => self.describe(input, resource),
            _ if is_uav => {
                device.create_unordered_access_view(resource, None, Some(&input.uav(desc)), place)
            }
            _ => device.create_shader_resource_view(resource, Some(&input.srv(desc)), place),
        };

        let takes_any = input.one_in(4);
        let suits =
            |kind: Kind| (kind.is_buffer(), kind.is_writable()) == (desc.is_buffer(), is_uav);
        let choices: Vec<(Route, Kind)> =
            Probe::choices(self.gpu).filter(|choice| takes_any || suits(choice.1)).collect();
        let (route, kind) = input.pick(&choices);
        let probe = Probe::new(self.gpu, route, kind).ok()?;
        let access = |input: &mut Input<'_>| {
            let table = input.unless(4, slot, |input| input.word(DESCRIPTORS + 1));
            let index = input.unless(3, 0, |input| input.word(DESCRIPTORS));
            let access = Access::at(table).index(index).element(input.word(64));
            input.pick(&access.every_operation())
        };
        let (accesses, findings) = ([(); 3].map(|()| access(input)), self.gpu.results(6).ok()?);
        let state =
            if is_uav { States::UNORDERED_ACCESS } else { States::NON_PIXEL_SHADER_RESOURCE };
        using(input, list, &[(resource, state)], |_, list| {
            probe.record(list, &self.views, &findings, &accesses)
        })
    }
}
