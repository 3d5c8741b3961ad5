import { useMutation, useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";
import { Button } from "@/app/_ui/button.tsx";
import { Dialog } from "@/app/_ui/dialog.tsx";
import { Form, NumberField, numberIn } from "@/app/_ui/field.tsx";
import { Section } from "@/app/_ui/layout.tsx";
import { ListRow, Rows } from "@/app/_ui/rows.tsx";
import { Failure } from "@/app/_ui/states.tsx";
import type { Price } from "@/server/spend/prices.ts";
import { useTRPC } from "../connection/trpc.ts";

export function Prices({ prices }: { prices: Price[] }) {
  const trpc = useTRPC();
  const connections = useQuery(trpc.models.details.queryOptions()).data ?? [];
  const names = [...new Set(connections.map(({ name }) => name))];
  const [model, setModel] = useState<string>();
  const close = () => setModel(undefined);
  const save = useMutation(
    trpc.spend.setPrice.mutationOptions({
      meta: { inline: true, refreshes: [trpc.spend.pathFilter()] },
      onSuccess: close,
    }),
  );
  const priceOf = (name: string | undefined) => prices.find((price) => price.model === name);
  const inWords = (name: string) => {
    const price = priceOf(name) ?? connections.find((one) => one.name === name)?.listedPrice;
    if (!price) return "No price is known";
    return `$${price.input} in, $${price.cachedInput ?? price.input} cached, $${price.output} out${priceOf(name) ? "" : ", as published"}`;
  };
  const edited = priceOf(model);
  if (names.length === 0) return null;
  return (
    <Section
      title="Prices"
      lead="In US dollars for a million tokens. They apply from the next reply on, unless the provider states the cost itself. Without one of yours, the published price is used where it is known."
    >
      <Rows label="Prices">
        {names.map((name) => (
          <ListRow key={name} mark={<Cpu />} name={name} detail={inWords(name)}>
            <Button
              small
              look="quiet"
              aria-label={`Set the price of ${name}`}
              onClick={() => {
                save.reset();
                setModel(name);
              }}
            >
              Set
            </Button>
          </ListRow>
        ))}
      </Rows>
      {model && (
        <Dialog title={`The price of ${model}`} onClose={close}>
          <Form
            onSubmit={(value) =>
              save.mutate({
                model,
                price: {
                  input: numberIn(value("input")) ?? 0,
                  cachedInput: numberIn(value("cached")),
                  output: numberIn(value("output")) ?? 0,
                },
              })
            }
          >
            <p className="text-soft">In US dollars for a million tokens. Enter 0 for a model that is free.</p>
            <div className="grid grid-cols-3 gap-3">
              <NumberField label="Input" name="input" required defaultValue={edited?.input} />
              <NumberField
                label="Cached input"
                name="cached"
                placeholder="As input"
                defaultValue={edited?.cachedInput}
              />
              <NumberField label="Output" name="output" required defaultValue={edited?.output} />
            </div>
            <Failure error={save.error} />
            <div className="flex justify-end gap-2">
              {edited && (
                <Button look="quiet" onClick={() => save.mutate({ model })}>
                  Remove the price
                </Button>
              )}
              <Button type="submit" look="primary" busy={save.isPending}>
                Save
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </Section>
  );
}
