//! What a combined map keeps of its files' positions, groups of concepts and preferred states.

use fcm_core::name_key;
use fcm_io::Details;

use super::CombinedMaps;

/// Numbers the groups of concepts across files. One person's group 1 is another's group 2, so a name counts
/// before a number.
#[derive(Default)]
struct GroupNumbers(Vec<(String, u32)>);

impl CombinedMaps {
    /// The concepts' places, from the first file that has one for all of them, their groups, and the
    /// directions that most people prefer. Notes are a person's own, and are left out.
    pub(crate) fn details(&self) -> Details {
        if let Some(file) = &self.annotated {
            return file.details.clone();
        }
        let (mut details, mut numbers) = (Details::default(), GroupNumbers::default());
        for (person, (_, file)) in self.panel.people().iter().zip(&self.files) {
            let mut positions = vec![None; self.map.size()];
            for (&index, own) in &file.details.concepts {
                let Some(at) = person.place(index) else { continue };
                let shared = details.concepts.entry(at).or_default();
                positions[at] = own.position;
                shared.preferred += own.preferred * self.synonyms.sign(&file.map.labels()[index]);
                let name =
                    file.details.group_names.get(&own.group).filter(|name| !name.trim().is_empty());
                if shared.group == 0 && (own.group != 0 || name.is_some()) {
                    shared.group = numbers.number(name, own.group);
                    details.group_names.extend(name.map(|name| (shared.group, name.clone())));
                }
            }
            let is_placed = details.concepts.values().any(|concept| concept.position.is_some());
            if !is_placed && positions.iter().all(Option::is_some) {
                details
                    .concepts
                    .iter_mut()
                    .for_each(|(&at, concept)| concept.position = positions[at]);
            }
        }
        details
            .concepts
            .values_mut()
            .for_each(|concept| concept.preferred = concept.preferred.clamp(-1.0, 1.0));
        details
    }
}

impl GroupNumbers {
    /// A group keeps its own number, unless another has that already.
    fn number(&mut self, name: Option<&String>, own: u32) -> u32 {
        let key = name.map_or(format!("#{own}"), |name| name_key(name));
        if let Some(&(_, number)) = self.0.iter().find(|(other, _)| *other == key) {
            return number;
        }
        let is_free = |number: &u32| self.0.iter().all(|(_, taken)| taken != number);
        let number = [own].into_iter().chain(1..).find(is_free).unwrap_or(own);
        self.0.push((key, number));
        number
    }
}
