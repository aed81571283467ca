// Files for the tests to drop.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import {
  ALL_EXTENSIONS,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRTextureBasisu,
} from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { encodeToKTX2 } from "ktx2-encoder";
import { MeshoptEncoder } from "meshoptimizer";
import { output, repository } from "./machine.ts";

export const cornell = join(repository, "scenes/cornell.glb");

/** Writes a file among the tests' output, and returns its path. */
export function write(name: string, bytes: string | Uint8Array): string {
  writeFileSync(join(output, name), bytes);
  return join(output, name);
}

/** An even orange, in the Radiance format. */
export function sky(): string {
  const texels = Array.from({ length: 4 * 2 }, () => [250, 150, 60, 132]).flat();
  return write("sky.hdr", Buffer.concat([Buffer.from("#?RADIANCE\n\n-Y 2 +X 4\n"), Buffer.from(texels)]));
}

/** Blue and yellow stripes. */
function stripes(): Promise<Uint8Array> {
  const side = 32;
  const texel = (_: unknown, index: number) => (index & 4 ? [20, 40, 255, 255] : [255, 230, 20, 255]);
  const image = { width: side, height: side, data: Uint8Array.from(Array.from({ length: side * side }, texel).flat()) };
  return encodeToKTX2(image.data, { isUASTC: true, generateMipmap: true, imageDecoder: async () => image });
}

/** The Cornell box with compressed meshes and a KTX2 texture, as `NAME/NAME.gltf`, `NAME.bin` and `maps/NAME.ktx2`. */
export async function compressed(name: "draco" | "meshopt"): Promise<string> {
  await MeshoptEncoder.ready;
  const encoders = { "draco3d.encoder": await draco.createEncoderModule(), "meshopt.encoder": MeshoptEncoder };
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies(encoders);
  const scene = await io.read(cornell);
  scene.createExtension(KHRTextureBasisu).setRequired(true);
  if (name === "draco") scene.createExtension(KHRDracoMeshCompression).setRequired(true);
  else scene.createExtension(EXTMeshoptCompression).setRequired(true);

  const texture = scene.createTexture().setMimeType("image/ktx2").setURI(`maps/${name}.ktx2`);
  texture.setImage(await stripes());
  for (const mesh of scene.getRoot().listMeshes()) {
    for (const primitive of mesh.listPrimitives()) {
      const positions = Float32Array.from(primitive.getAttribute("POSITION")?.getArray() ?? []);
      const places = scene.createAccessor().setType("VEC2").setBuffer(scene.getRoot().listBuffers()[0]);
      primitive.setAttribute("TEXCOORD_0", places.setArray(positions.filter((_, index) => index % 3 < 2)));
      primitive.getMaterial()?.setBaseColorTexture(texture);
      // Working out normals takes meshoptimizer's C++ heap.
      primitive.setAttribute("NORMAL", null);
    }
  }
  const path = join(output, name, `${name}.gltf`);
  mkdirSync(join(dirname(path), "maps"), { recursive: true });
  await io.write(path, scene);
  return path;
}
