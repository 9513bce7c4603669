// Handing things to the user: downloads and the clipboard.

export function save(name: string, content: Blob): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(content);
  anchor.download = name.replace(/[^\w.-]+/g, "_").replace(/^[._]+/, "");
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

function csvCell(value: string | number | null): string {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet runs a cell that starts like a formula, quoted or not.
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

export function saveCsv(name: string, rows: (string | number | null)[][]): void {
  const text = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
  save(`${name}.csv`, new Blob([text], { type: "text/csv" }));
}

export async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Plain HTTP from another machine, the usual way to reach a Jetson, has no clipboard API.
    const field = document.body.appendChild(document.createElement("textarea"));
    field.value = text;
    field.select();
    document.execCommand("copy");
    field.remove();
  }
}
