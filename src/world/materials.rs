//! Adding, changing and removing materials.

use super::{
    Contents, Material, MaterialId, World, WorldError,
    gloss::least_roughness,
    new_stamp,
    tracing::{Coverage, Cutout, Passage},
};

#[derive(Debug)]
pub(super) struct StoredMaterial {
    pub material: Material,
    pub passage: Passage,
    /// The least roughness that it has ever had.
    pub smoothest: f32,
}

impl Contents {
    fn checked_material(&mut self, material: &Material) -> Result<StoredMaterial, WorldError> {
        let not_finite = material.not_finite();
        WorldError::require(not_finite.is_none(), "material", not_finite.unwrap_or_default(), "finite")?;
        for map in material.textures.iter().flatten() {
            self.images.get_mut(map.image)?;
            WorldError::require(map.uv_set < 2, "material", "uv_set", "0 or 1")?;
        }
        let coverage = if material.has_holes() { Coverage::Mean(new_stamp()) } else { Coverage::Solid };
        Ok(StoredMaterial {
            passage: Passage { one_sided: !material.double_sided && !material.is_solid_glass(), coverage },
            smoothest: least_roughness(self, material),
            material: material.clone(),
        })
    }

    fn count_material(&mut self, material: &Material, more: i32) {
        material.textures.iter().flatten().for_each(|map| self.images.count_users(map.image, more));
    }

    pub fn any_material(&self, holds: impl Fn(&Material) -> bool) -> bool {
        self.materials.iter().any(|(_, stored)| holds(&stored.material))
    }
}

impl World {
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId, WorldError> {
        let stored = self.contents.checked_material(material)?;
        self.contents.count_material(material, 1);
        let id = self.contents.materials.add(stored);
        self.changes.materials.insert(id.slot);
        self.touch();
        Ok(id)
    }

    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<(), WorldError> {
        let mut new = self.contents.checked_material(material)?;
        let stored = self.contents.materials.get_mut(id)?;
        if stored.material == *material {
            return Ok(());
        }
        if material.has_holes() && stored.material.has_holes() {
            // What has faded once may go on fading, and trees are not built anew for each step of that.
            let is_same = Cutout::of(material) == Cutout::of(&stored.material);
            new.passage.coverage = if is_same { stored.passage.coverage } else { Coverage::Varying };
        }
        new.smoothest = new.smoothest.min(stored.smoothest);
        self.changes.structure |= new.passage != stored.passage;
        self.changes.emitters |= material.emissive != stored.material.emissive;
        let old = std::mem::replace(stored, new);
        self.contents.count_material(material, 1);
        self.contents.count_material(&old.material, -1);
        self.changes.materials.insert(id.slot);
        self.touch();
        Ok(())
    }

    /// Removes a material that no instance has.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<(), WorldError> {
        let old = self.contents.materials.remove(id, "instances")?;
        self.contents.count_material(&old.material, -1);
        Ok(())
    }
}
