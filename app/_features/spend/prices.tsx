import { useMutation } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";
import { Button } from "@/app/_ui/button.tsx";
import { Dialog } from "@/app/_ui/dialog.tsx";
import { Field, Form, numberIn } from "@/app/_ui/field.tsx";
import { Section } from "@/app/_ui/layout.tsx";
import { ListRow, Rows } from "@/app/_ui/rows.tsx";
import { Failure } from "@/app/_ui/states.tsx";
import type { Price } from "@/server/spend/prices.ts";
import { useTRPC } from "../connection/trpc.ts";
import { useModels } from "../models/model-picker.tsx";

export function Prices({ prices }: { prices: Price[] }) {
  const trpc = useTRPC();
  const names = [...new Set(useModels().data?.map(({ name }) => name))];
  const [model, setModel] = useState<string>();
  const close = () => setModel(undefined);
  const save = useMutation(
    trpc.spend.setPrice.mutationOptions({
      meta: { inline: true, refreshes: [trpc.spend.pathFilter()] },
      onSuccess: close,
    }),
  );
  const priceOf = (name: string | undefined) => prices.find((price) => price.model === name);
  const inWords = (price: Price | undefined) =>
    price ? `$${price.input} in, $${price.cachedInput ?? price.input} cached, $${price.output} out` : "No price is set";
  const edited = priceOf(model);
  const number = { type: "number", min: 0, step: "any" };
  if (names.length === 0) return null;
  return (
    <Section
      title="Prices"
      lead="In US dollars for a million tokens. They apply from the next reply on, unless the provider states the cost itself."
    >
      <Rows label="Prices">
        {names.map((name) => (
          <ListRow key={name} mark={<Cpu />} name={name} detail={inWords(priceOf(name))}>
            <Button small look="quiet" aria-label={`Set the price of ${name}`} onClick={() => setModel(name)}>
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
                  input: Number(value("input")),
                  cachedInput: numberIn(value("cached")),
                  output: Number(value("output")),
                },
              })
            }
          >
            <p className="text-soft">In US dollars for a million tokens. Enter 0 for a model that is free.</p>
            <div className="grid grid-cols-3 gap-3">
              <Field label="Input" name="input" required defaultValue={edited?.input} {...number} />
              <Field
                label="Cached input"
                name="cached"
                placeholder="As input"
                defaultValue={edited?.cachedInput}
                {...number}
              />
              <Field label="Output" name="output" required defaultValue={edited?.output} {...number} />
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
