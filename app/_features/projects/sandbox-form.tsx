import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { Button, IconButton } from "@/app/_ui/button.tsx";
import { Field, Form, inputClass, TextField } from "@/app/_ui/field.tsx";
import { Failure } from "@/app/_ui/states.tsx";
import type { Project } from "@/server/projects/projects.ts";
import { useTRPC } from "../connection/trpc.ts";

type Variable = Project["sandbox"]["variables"][number] & { key: number };

export function SandboxForm({ project: { id, sandbox } }: { project: Project }) {
  const trpc = useTRPC();
  const [variables, setVariables] = useState<Variable[]>(() => sandbox.variables.map((one, key) => ({ ...one, key })));
  const save = useMutation(
    trpc.projects.update.mutationOptions({
      meta: { inline: true, refreshes: [trpc.projects.list.queryFilter()] },
      onSuccess() {
        setVariables((all) => all.map((one) => (one.secret ? { ...one, value: undefined } : one)));
        toast.success("Saved.");
      },
    }),
  );
  const change = (key: number, part: Partial<Variable>) =>
    setVariables(variables.map((one) => (one.key === key ? { ...one, ...part } : one)));
  return (
    <Form
      onSubmit={(value) => {
        const settings = {
          image: value("image"),
          setupScript: value("setupScript"),
          checkCommand: value("checkCommand"),
        };
        save.mutate({
          id,
          sandbox: { ...settings, variables: variables.filter((one) => one.name.trim() || one.value) },
        });
      }}
    >
      <Field
        label="Check command"
        name="checkCommand"
        defaultValue={sandbox.checkCommand}
        placeholder="npm test"
        autoCapitalize="off"
        hint="The agent is told to run it, and each turn's receipt says whether it passed after the last edit."
        className="[&_input]:font-mono [&_input]:text-xs"
      />
      <TextField
        label="Set-up script"
        name="setupScript"
        defaultValue={sandbox.setupScript}
        placeholder="npm ci"
        spellCheck={false}
        hint="Runs once in each session's workspace, in bash and without root. It stops at the first command that fails."
        className="[&_textarea]:font-mono [&_textarea]:text-xs"
      />
      <Field
        label="Image"
        name="image"
        defaultValue={sandbox.image}
        placeholder="Stoa's default"
        autoCapitalize="off"
        hint="For the Docker runtime. Any image with Node 20 or later, git and bash, such as node:24-bookworm."
      />
      <fieldset className="grid min-w-0 grid-cols-1 gap-2">
        <legend className="mb-1.5 font-medium">Environment variables</legend>
        {variables.map(({ key, name, value, secret }) => {
          const isStored = secret && value === undefined;
          return (
            <div key={key} className="flex items-center gap-2">
              <input
                aria-label="Variable name"
                placeholder="NAME"
                value={name}
                readOnly={isStored}
                spellCheck={false}
                autoCapitalize="off"
                onChange={({ target }) => change(key, { name: target.value })}
                className={`${inputClass} font-mono text-xs`}
              />
              <input
                aria-label={`Value of ${name || "the variable"}`}
                type={secret ? "password" : "text"}
                autoComplete={secret ? "new-password" : "off"}
                placeholder={isStored ? "Saved; type to replace" : "value"}
                value={value ?? ""}
                spellCheck={false}
                onChange={({ target }) => change(key, { value: target.value })}
                className={`${inputClass} font-mono text-xs`}
              />
              <label className="flex shrink-0 items-center gap-1.5 text-soft">
                <input
                  type="checkbox"
                  checked={secret}
                  disabled={isStored}
                  onChange={() => change(key, { secret: !secret })}
                />
                Secret
              </label>
              <IconButton
                icon={X}
                label={`Remove ${name || "the variable"}`}
                onClick={() => setVariables(variables.filter((one) => one.key !== key))}
              />
            </div>
          );
        })}
        <Button
          small
          className="justify-self-start"
          onClick={() => setVariables([...variables, { key: Date.now(), name: "", value: "", secret: false }])}
        >
          <Plus className="size-3.5!" />
          Add a variable
        </Button>
        <p className="text-faint text-xs">
          A secret is stored encrypted and masked in output. Commands can still use it, so an agent that is misled could
          leak it.
        </p>
      </fieldset>
      <Failure error={save.error} />
      <Button type="submit" busy={save.isPending} className="justify-self-end">
        Save the sandbox settings
      </Button>
    </Form>
  );
}
