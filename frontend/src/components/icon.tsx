const PATHS = {
  check: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M6 6h7.5v7.5H6zM10 3.5V2.5H2.5V10h1",
  down: "M4 6l4 4 4-4",
  download: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
  error: "M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM8 4.8v4M8 11v.2",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  info: "M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM8 7.5v3.7M8 4.9v.2",
  link: "M6.5 9.5l3-3M7 4.5l1-1a3.18 3.18 0 014.5 4.5l-1 1M9 11.5l-1 1A3.18 3.18 0 013.5 8l1-1",
  minus: "M3.5 8h9",
  plus: "M3.5 8h9M8 3.5v9",
  right: "M6 4l4 4-4 4",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3l3.5 3.5",
  up: "M4 10l4-4 4 4",
  warning: "M8 2.2L14.5 13.5h-13zM8 6.5v3.2M8 11.5v.2",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
