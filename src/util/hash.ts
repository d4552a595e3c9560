/** FNV-1a, cut to 30 bits so that V8 stores it without allocating. It is for noticing changes, and is not secure. */
export function hashOf(text: string): number {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return value >>> 2;
}
