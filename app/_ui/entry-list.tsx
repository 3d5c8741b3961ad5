import { X } from "lucide-react";
import { t } from "../_i18n/t.ts";
import { Button, IconButton } from "./button.tsx";
import { Form, inputClass } from "./field.tsx";

type Props = {
  label: string;
  placeholder: string;
  entries: string[];
  onAdd(entry: string): Promise<unknown>;
  onRemove(entry: string): void;
};

/** A short list of hosts or addresses. What was typed stays in the field if adding it fails. */
export function EntryList({ label, placeholder, entries, onAdd, onRemove }: Props) {
  return (
    <div className="grid grid-cols-1 gap-2">
      {entries.length > 0 && (
        <ul className="divide-y rounded-lg border">
          {entries.map((entry) => (
            <li key={entry} className="flex items-center gap-2 py-1 pr-1 pl-3">
              <span className="grow truncate font-mono text-xs">{entry}</span>
              <IconButton icon={X} label={t("Remove {entry}", { entry })} onClick={() => onRemove(entry)} />
            </li>
          ))}
        </ul>
      )}
      <Form
        className="flex gap-2"
        onSubmit={(value, form) =>
          onAdd(value("entry")).then(
            () => form.reset(),
            () => {},
          )
        }
      >
        <input
          name="entry"
          required
          aria-label={label}
          placeholder={placeholder}
          spellCheck={false}
          autoCapitalize="off"
          className={inputClass}
        />
        <Button type="submit">{t("Add")}</Button>
      </Form>
    </div>
  );
}
