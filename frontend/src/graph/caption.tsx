// What a saved picture says of itself: its run, the verdict, and the legend of its colours.
import type { SummaryJson } from "../data/generated";
import { DETAIL_FONT, LABEL_FONT, textWidth } from "./measure";

const LINE_HEIGHT = 18;
const SIGN_ROOM = 24;
const RAMP = [0.1, 0.4, 0.7, 1];

interface Line {
  text: string;
  font: string;
  /** The legend's own swatch, ramp or stroke, whose look is copied. */
  sign?: Element | null;
}

function wrapped(text: string, font: string, room: number): Line[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const fits = lines.length > 0 && textWidth(`${lines.at(-1)} ${word}`, font) <= room;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines.map((line) => ({ text: line, font }));
}

function legendLines(room: number): Line[] {
  const colouring = document.querySelector<HTMLSelectElement>(".graph-toolbar select")?.selectedOptions[0];
  const keys = [...document.querySelectorAll(".legend li")].flatMap((key) => {
    const sign = key.querySelector("span");
    const text = key.textContent.trim();
    return sign ? [{ text, font: DETAIL_FONT, sign }] : wrapped(text, DETAIL_FONT, room);
  });
  return colouring ? [{ text: `Colour: ${colouring.text}`, font: DETAIL_FONT }, ...keys] : keys;
}

function Sign({ sign }: { sign: Element }) {
  const style = getComputedStyle(sign);
  if (sign.matches(".stroke")) return <rect y={-5} width={18} height={2} fill={style.borderTopColor} />;
  if (!sign.matches(".ramp"))
    return <rect y={-9} width={18} height={10} rx={2} fill={style.backgroundColor} />;
  return RAMP.map((opacity, step) => (
    <rect key={step} x={5 * step} y={-9} width={5} height={10} fill={style.color} opacity={opacity} />
  ));
}

/** The caption's drawing and size. Lines break at `room`, but one long word can make it wider. */
export function captionOf(summary: SummaryJson, room: number) {
  const said = summary.caption.flatMap((text) => wrapped(text, LABEL_FONT, room));
  const lines = [...said, ...legendLines(room)];
  const indent = ({ sign }: Line) => (sign ? SIGN_ROOM : 0);
  const drawing = (
    <g class="caption" fill={getComputedStyle(document.body).color}>
      {lines.map((line, index) => (
        <g key={index} transform={`translate(0 ${(index + 0.7) * LINE_HEIGHT})`}>
          {line.sign && <Sign sign={line.sign} />}
          <text x={indent(line)} style={{ font: line.font }}>
            {line.text}
          </text>
        </g>
      ))}
    </g>
  );
  const width = Math.max(...lines.map((line) => indent(line) + textWidth(line.text, line.font)));
  return { drawing, width, height: lines.length * LINE_HEIGHT };
}
