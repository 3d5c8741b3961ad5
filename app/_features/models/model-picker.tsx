import { useQuery } from "@tanstack/react-query";
import { Cpu, Plus, ScrollText } from "lucide-react";
import { useRouter } from "next/navigation";
import { Menu, MenuDivider, MenuItem, Picker } from "@/app/_ui/menu.tsx";
import type { ModelInfo } from "@/server/models/model.ts";
import { useAccount } from "../account/sign-in.ts";
import { useTRPC } from "../connection/trpc.ts";

export function useModels() {
  return useQuery(useTRPC().models.list.queryOptions());
}

export function ModelPicker({ current, onPick }: { current: ModelInfo | undefined; onPick(id: string): void }) {
  const { data: models = [], isSuccess } = useModels();
  const mayConnect = useAccount().data?.user?.may.manageSettings;
  const router = useRouter();
  // The connection may have been edited or deleted since a session chose it.
  const listed = isSuccess && !current?.scripted ? models.find(({ id }) => id === current?.id) : current;
  const name = listed?.name ?? "Choose a model";
  return (
    <Menu
      trigger={
        <Picker icon={current?.scripted ? ScrollText : Cpu} aria-label={`Model: ${name}`}>
          {name}
        </Picker>
      }
    >
      {models.map((model) => (
        <MenuItem key={model.id} checked={model.id === current?.id} onSelect={() => onPick(model.id)}>
          {model.name}
        </MenuItem>
      ))}
      {mayConnect && models.length > 0 && <MenuDivider />}
      {mayConnect && (
        <MenuItem icon={Plus} onSelect={() => router.push("/settings/models")}>
          Connect a model
        </MenuItem>
      )}
    </Menu>
  );
}
