import { Search } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { Modal } from "../ui/index.ts";
import { useCommands, type Command } from "./commands.ts";

const commandsShown = 40;

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [place, setPlace] = useState(0);
  const commands = useCommands(typed.trim()).slice(0, commandsShown);

  function choose(command: Command | undefined): void {
    if (!command) return;
    onClose();
    command.run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) setPlace((place + by + commands.length) % (commands.length || 1));
    else if (event.key === "Enter") choose(commands[place]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal label="Find anything" className="palette" isFleeting onClose={onClose}>
      <header>
        <Search />
        <input
          role="combobox"
          aria-label="Find anything"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={`${id}-${place}`}
          placeholder="Find a page, a port, or a message…"
          value={typed}
          onChange={({ target }) => (setTyped(target.value), setPlace(0))}
          onKeyDown={onKeyDown}
        />
      </header>
      <ul id={id} role="listbox" tabIndex={-1}>
        {commands.map((command, index) => (
          <li
            key={index}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === place}
            ref={index === place ? reveal : undefined}
            onPointerMove={() => setPlace(index)}
            onClick={() => choose(command)}
          >
            <command.icon />
            <span className="clipped">{command.title}</span>
            <span className="faint grow">{command.note}</span>
            {command.keys?.map((key, at) => (
              <kbd key={at}>{key}</kbd>
            ))}
          </li>
        ))}
        {commands.length === 0 && <li className="faint">Nothing has that name.</li>}
      </ul>
      <footer>
        In a list: <kbd>j</kbd> <kbd>k</kbd> move <kbd>↵</kbd> open <kbd>x</kbd> select <kbd>f</kbd> filter
      </footer>
    </Modal>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
