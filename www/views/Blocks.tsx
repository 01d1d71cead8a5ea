// Shows a page that the engine has composed.
import type { JSX } from "preact";
import { FigureView } from "../chart/FigureView";
import type { Block, Card, Link } from "../engine/module";
import { follow } from "../state/navigation";
import { Controls } from "./Controls";
import { OpenFiles } from "./Files";
import { ColumnRoles, ReadSettings } from "./ReadSettings";
import { RowTable } from "./RowTable";
import { SheetView } from "./SheetView";
import { ValueButton } from "./Value";

export function Blocks({ blocks }: { blocks: Block[] }): JSX.Element {
  return <>{blocks.map(blockView)}</>;
}

function blockView(block: Block): JSX.Element {
  switch (block.kind) {
    case "heading":
      return <h2>{block.content}</h2>;
    case "lead":
      return <p class="lead">{block.content}</p>;
    case "note":
      return <p class="note">{block.content}</p>;
    case "why":
      return <Why text={block.content} />;
    case "notice":
      return (
        <div class="notice">
          <p>{block.content[0]}</p>
          <Links links={block.content[1]} />
        </div>
      );
    case "links":
      return <Links links={block.content} />;
    case "controls":
      return <Controls controls={block.content} />;
    case "figure":
      return <FigureView figure={block.content} />;
    case "sheet":
      return <SheetView key={block.content.title} sheet={block.content} />;
    case "card":
      return <CardView card={block.content} />;
    case "rows":
      return <RowTable list={block.content} />;
    case "code":
      return <Code text={block.content} />;
    case "column_roles":
      return <ColumnRoles receipt={block.content} />;
    case "read_settings":
      return (
        <>
          <OpenFiles />
          <ReadSettings />
        </>
      );
    case "panel":
      return (
        <div class="panel blocks">
          <Blocks blocks={block.content} />
        </div>
      );
    case "more":
      return (
        <details class="more">
          <summary>{block.content[0]}</summary>
          <div class="blocks">
            <Blocks blocks={block.content[1]} />
          </div>
        </details>
      );
    case "columns": {
      const [share, ...sides] = block.content;
      return (
        <div class="columns" style={{ "--columns": `minmax(0, ${share}fr) minmax(0, ${100 - share}fr)` }}>
          {sides.map((side, index) => (
            <div class="blocks" key={index ? "right" : "left"}>
              <Blocks blocks={side} />
            </div>
          ))}
        </div>
      );
    }
  }
}

function Why({ text }: { text: string }): JSX.Element {
  return (
    <details class="why">
      <summary>Why we think so</summary>
      <p>{text}</p>
    </details>
  );
}

function CopyButton({ text }: { text: string }): JSX.Element {
  return (
    <button type="button" class="quiet" onClick={() => navigator.clipboard?.writeText(text)}>
      Copy
    </button>
  );
}

function Code({ text }: { text: string }): JSX.Element {
  return (
    <div>
      <CopyButton text={text} />
      <pre>{text}</pre>
    </div>
  );
}

function linkButtons(links: Link[], look?: string): JSX.Element[] {
  return links.map((link) => (
    <button key={link.label} type="button" class={look} onClick={() => follow(link)}>
      {link.label}
    </button>
  ));
}

function Links({ links }: { links: Link[] }): JSX.Element {
  return <div class="links">{linkButtons(links)}</div>;
}

function CardView({ card }: { card: Card }): JSX.Element {
  return (
    <article class="card" data-kind={card.kind}>
      <div>
        <p>{card.text}</p>
        <div class="links">
          {linkButtons(card.links, "quiet")}
          <CopyButton text={card.text} />
          {card.values.map((cell) => (
            <ValueButton key={cell.text} cell={cell} />
          ))}
          <Why text={card.why} />
        </div>
      </div>
      {card.figure && <FigureView figure={card.figure} bare />}
    </article>
  );
}
