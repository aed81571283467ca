//! Writes KTX2 files. The integration tests use it too.

/// A square UASTC image of solid-colour (mode 8) blocks, with a mip for each colour.
pub fn ktx2(side: u32, colors: &[[u8; 4]]) -> Vec<u8> {
    let format_offset = 80 + 24 * colors.len() as u32;
    let header: [u32; 17] = [0, 1, side, side, 0, 0, 1, colors.len() as u32, 0, format_offset, 44, 0, 0, 0, 0, 0, 0];
    // Colour model 166 is UASTC; channel 3 is RGBA.
    let format: [u32; 14] =
        [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x303, 16, 0, 127 << 16 | 3 << 24, 0, 0, !0, 0, 0, 0];
    let (mut index, mut data) = (Vec::new(), bytemuck::cast_slice(&format).to_vec());
    for (mip, &color) in colors.iter().enumerate() {
        let block = 0x17 | u128::from(u32::from_le_bytes(color)) << 5;
        let blocks = block.to_le_bytes().repeat((side >> mip).div_ceil(4).pow(2) as usize);
        index.extend([format_offset as usize + data.len(), blocks.len(), blocks.len()].map(|field| field as u64));
        data.extend(blocks);
    }
    [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&header), bytemuck::cast_slice(&index), data.as_slice()].concat()
}
