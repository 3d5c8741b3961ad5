"use client";
import { useMutation } from "@tanstack/react-query";
import { Cpu, Ellipsis, Pencil, Plus, Star, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/app/_ui/button.tsx";
import { ConfirmDelete, Dialog } from "@/app/_ui/dialog.tsx";
import { formatCount } from "@/app/_ui/format.ts";
import { Card, Section } from "@/app/_ui/layout.tsx";
import { Menu, MenuItem } from "@/app/_ui/menu.tsx";
import { Badge, Pending } from "@/app/_ui/states.tsx";
import type { Connection } from "@/server/models/models.ts";
import { useTRPC } from "../connection/trpc.ts";
import { ModelForm } from "./model-form.tsx";
import { useModels } from "./model-picker.tsx";

export function ModelsPage() {
  const models = useModels();
  const [isAdding, setAdding] = useState(false);
  const close = () => setAdding(false);
  if (!models.data) return <Pending query={models} />;

  const hasAny = models.data.length > 0;
  const add = (
    <Button onClick={() => setAdding(true)}>
      <Plus />
      Connect
    </Button>
  );
  return (
    <Section
      title="Models"
      lead="Any server that speaks OpenAI's Chat Completions and can call tools."
      action={hasAny && add}
    >
      {hasAny ? (
        <ul className="divide-y rounded-lg border">
          {models.data.map((model, i) => (
            <ModelRow
              key={model.id}
              model={model}
              isDefault={i === 0}
              mayBeDefault={!models.data[0]?.fromEnvironment}
            />
          ))}
        </ul>
      ) : (
        <Card>
          <ModelForm onSaved={close} />
        </Card>
      )}
      {isAdding && (
        <Dialog title="Connect a model" onClose={close}>
          <ModelForm onSaved={close} />
        </Dialog>
      )}
    </Section>
  );
}

function ModelRow({
  model,
  isDefault,
  mayBeDefault,
}: {
  model: Connection;
  isDefault: boolean;
  mayBeDefault: boolean;
}) {
  const trpc = useTRPC();
  const refreshes = [trpc.models.list.queryFilter()];
  const makeDefault = useMutation(trpc.models.makeDefault.mutationOptions({ meta: { refreshes } }));
  const remove = useMutation(trpc.models.remove.mutationOptions({ meta: { refreshes, inline: true } }));
  const [open, setOpen] = useState<"edit" | "remove">();
  const close = () => setOpen(undefined);
  const { id, name, baseUrl, contextWindow, hasKey, fromEnvironment } = model;
  return (
    <li className="flex items-center gap-3 px-3 py-2.5">
      <Cpu className="text-faint" />
      <div className="min-w-0 grow">
        <p className="truncate font-medium">{name}</p>
        <p className="truncate text-faint text-xs">
          {[baseUrl, contextWindow && `${formatCount(contextWindow)} tokens`, hasKey && "key saved"]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </div>
      {isDefault && <Badge>Default</Badge>}
      {fromEnvironment ? (
        <Badge title="Set by STOA_MODEL">From the environment</Badge>
      ) : (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
          <MenuItem icon={Pencil} onSelect={() => setOpen("edit")}>
            Edit
          </MenuItem>
          {mayBeDefault && !isDefault && (
            <MenuItem icon={Star} onSelect={() => makeDefault.mutate({ id })}>
              Make default
            </MenuItem>
          )}
          <MenuItem icon={Trash2} danger onSelect={() => setOpen("remove")}>
            Delete
          </MenuItem>
        </Menu>
      )}
      {open === "edit" && (
        <Dialog title="Edit the connection" onClose={close}>
          <ModelForm existing={model} onSaved={close} />
        </Dialog>
      )}
      {open === "remove" && (
        <ConfirmDelete
          title="Delete this connection?"
          onClose={close}
          onConfirm={() => remove.mutate({ id })}
          busy={remove.isPending}
          error={remove.error}
        >
          Its key is deleted with it. Sessions that use {name} will need another model.
        </ConfirmDelete>
      )}
    </li>
  );
}
