// Handing things to the user: downloads and the clipboard.

export function save(name: string, content: Blob): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(content);
  anchor.download = name.replace(/[^\p{L}\p{M}\p{N}\p{So}_.-]+/gu, "_").replace(/^[._]+/, "");
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

export async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Plain HTTP from another machine, the usual way to reach a Jetson, has no clipboard API.
    const focused = document.activeElement as HTMLElement | null;
    const field = document.body.appendChild(document.createElement("textarea"));
    field.value = text;
    field.select();
    document.execCommand("copy");
    field.remove();
    focused?.focus();
  }
}
