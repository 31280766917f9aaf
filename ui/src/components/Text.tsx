import { isInvalidByte, revealHidden } from "./hiddenCharacters";

/**
 * Renders untrusted text with its hidden characters made visible. Use it for anything that an agent, a
 * repository or a remote wrote. With `oneLine`, line feeds and tabs are marked too.
 */
export function Text({ children, oneLine = false }: { children: string; oneLine?: boolean }) {
  return revealHidden(children, oneLine).map((piece, index) =>
    piece.character ? (
      <span
        key={index}
        className="hidden-character"
        data-character={piece.character}
        title={
          isInvalidByte(piece.character)
            ? "A byte that is not UTF-8"
            : "An invisible or direction-changing character"
        }
      >
        {piece.text}
      </span>
    ) : (
      piece.text
    ),
  );
}
