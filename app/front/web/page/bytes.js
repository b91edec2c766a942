// Bytes are in the page as base64, in parts that are each quick to decode.

/** Lets the browser handle what is waiting. A timer would be slowed down in a tab that is hidden. */
export function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => {
      channel.port1.close();
      resolve();
    };
    channel.port2.postMessage(null);
  });
}

export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export async function decodeParts(parts) {
  const bytes = new Uint8Array(parts.reduce((size, part) => size + (part.length * 3) / 4, 0));
  let size = 0;
  for (const part of parts) {
    if (size > 0) await nextTask();
    const piece = decode(part);
    bytes.set(piece, size);
    size += piece.length;
  }
  return bytes.subarray(0, size);
}
