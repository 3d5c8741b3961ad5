import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Dialog } from "@/app/_ui/dialog.tsx";
import { Choice, Form, TextField } from "@/app/_ui/field.tsx";
import { formatList } from "@/app/_ui/format.ts";
import { Callout, Failure } from "@/app/_ui/states.tsx";
import { useAccount } from "../account/sign-in.ts";
import { useTRPC } from "../connection/trpc.ts";
import { FailureOrListing } from "./private-address.tsx";
import { useRefreshing } from "./refreshing.ts";

export function PasteDialog({ onClose }: { onClose(): void }) {
  const isAdmin = useAccount().data?.user?.may.manageSettings;
  const paste = useMutation(useTRPC().mcp.paste.mutationOptions(useRefreshing(true)));
  // The text is sent again once an entry has been mended, and those that went in the first time are no failures.
  const [added, setAdded] = useState<string[]>([]);
  const [incomplete, setIncomplete] = useState<{ name: string; unused: string[] }[]>([]);
  const send = (input: typeof paste.variables) =>
    input &&
    paste.mutate(input, {
      onSuccess(outcomes) {
        const all = [...added, ...outcomes.filter(({ error }) => !error).map(({ name }) => name)];
        const latest = outcomes.flatMap(({ name, unused }) => (unused ? { name, unused } : []));
        if (latest.length === 0 && outcomes.every(({ name }) => all.includes(name))) return onClose();
        setAdded(all);
        setIncomplete([...incomplete, ...latest]);
      },
    });
  return (
    <Dialog wide title={t("Paste a configuration")} onClose={onClose}>
      <Form onSubmit={(value) => send({ text: value("text"), isTeam: !!value("isTeam") })}>
        <TextField
          name="text"
          label={t("Configuration")}
          hint={t("The servers of Claude, Cursor, VS Code or Hermes, in JSON or YAML. They are added as not trusted.")}
          required
          spellCheck={false}
          autoComplete="off"
          className="[&_textarea]:min-h-40 [&_textarea]:font-mono [&_textarea]:text-xs"
        />
        {isAdmin && <Choice type="checkbox" name="isTeam" label={t("Offer it to the team")} />}
        {added.length > 0 && <Callout tone="good">{t("Added {names}.", { names: formatList(added) })}</Callout>}
        {incomplete.map(({ name, unused }) => (
          <Callout key={name}>
            {t("{name} was added without these keys, which Stoa has no use for: {keys}.", {
              name,
              keys: formatList(unused),
            })}
          </Callout>
        ))}
        {paste.data
          ?.filter(({ name }) => !added.includes(name))
          .map(({ name, error = "", privateEntry }) => (
            <div key={name} className="grid grid-cols-1 gap-1.5">
              <p className="truncate font-medium">{name}</p>
              <FailureOrListing
                error={{ message: error, data: { privateEntry } }}
                onListed={() => send(paste.variables)}
              />
            </div>
          ))}
        <Failure error={paste.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{added.length > 0 ? t("Done") : t("Cancel")}</Button>
          <Button type="submit" look="primary" busy={paste.isPending}>
            {t("Add")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
