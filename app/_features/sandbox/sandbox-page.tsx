"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { Button } from "@/app/_ui/button.tsx";
import { EntryList } from "@/app/_ui/entry-list.tsx";
import { Choice, Form, NumberField, numberIn } from "@/app/_ui/field.tsx";
import { Section } from "@/app/_ui/layout.tsx";
import { Badge, Callout, Failure, Pending } from "@/app/_ui/states.tsx";
import { DenyRules } from "../approvals/deny-rules.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { NoIsolation, RUNTIMES } from "./runtime-status.tsx";

export function SandboxPage() {
  return (
    <>
      <Section title="Runtime" lead="Where new sessions run. A session keeps the runtime that it started on.">
        <RuntimeChoice />
      </Section>
      <Section
        title="Running sandboxes"
        lead="At a limit, idle sandboxes go to sleep early. If none is idle, new work waits in a queue and is shown its place."
      >
        <Limits />
      </Section>
      <Section
        title="Forbidden commands"
        lead="No agent may run these, in any mode, and nobody can approve them. A rule is a program and arguments that must all be there, in any order; * stands for any text."
      >
        <DenyRules />
      </Section>
      <Section
        title="Private addresses"
        lead="Sandboxes cannot reach private, loopback or link-local addresses unless they are listed here. A project must still allow the host."
      >
        <PrivateAddresses />
      </Section>
    </>
  );
}

function RuntimeChoice() {
  const trpc = useTRPC();
  const report = useQuery(trpc.sandbox.runtimes.queryOptions());
  const choose = useMutation(
    trpc.sandbox.chooseRuntime.mutationOptions({ meta: { refreshes: [trpc.sandbox.runtimes.queryFilter()] } }),
  );
  const [isAskingForHost, setAskingForHost] = useState(false);
  if (!report.data) return <Pending query={report} />;

  const { runtimes, current, fixedByEnvironment } = report.data;
  const chosen = choose.isPending ? choose.variables.name : report.data.chosen;
  const pick = (name: typeof chosen) => {
    setAskingForHost(false);
    choose.mutate({ name });
  };
  return (
    <fieldset disabled={fixedByEnvironment} aria-label="Runtime" className="grid min-w-0 gap-3">
      {fixedByEnvironment && <Callout>STOA_SANDBOX sets the runtime. Unset it to choose one here.</Callout>}
      <Choice
        name="runtime"
        label="Automatic"
        hint="Docker if an engine answers, or else bubblewrap. Never the host."
        checked={chosen === null}
        onChange={() => pick(null)}
      />
      {runtimes.map(({ name, available, detail }) => (
        <Choice
          key={name}
          name="runtime"
          checked={chosen === name}
          disabled={!available}
          onChange={() => (name === "host" ? setAskingForHost(true) : pick(name))}
          label={
            <>
              {RUNTIMES[name].label}
              {name === "host" && <NoIsolation />}
              {name === current && <Badge>In use</Badge>}
              {!available && <Badge>Not available</Badge>}
            </>
          }
          hint={available && name !== "host" ? `${detail}. ${RUNTIMES[name].meaning}` : detail}
        />
      ))}
      {isAskingForHost && (
        <Callout
          tone="warn"
          action={
            <Button small onClick={() => pick("host")}>
              Run without isolation
            </Button>
          }
        >
          {RUNTIMES.host.meaning} It can also bypass the network allow-list. Only admins can use such sessions.
        </Callout>
      )}
    </fieldset>
  );
}

function Limits() {
  const trpc = useTRPC();
  const limits = useQuery(trpc.sandbox.limits.queryOptions(undefined, { refetchInterval: 5000 }));
  const save = useMutation(
    trpc.sandbox.setLimits.mutationOptions({
      meta: { inline: true, refreshes: [trpc.sandbox.limits.queryFilter()] },
      onSuccess: () => void toast.success("Saved."),
    }),
  );
  if (!limits.data) return <Pending query={limits} />;
  const { total, perPerson, running, waiting } = limits.data;
  return (
    <Form
      onSubmit={(value) => save.mutate({ total: numberIn(value("total")), perPerson: numberIn(value("perPerson")) })}
    >
      <div className="grid grid-cols-2 gap-3">
        <NumberField label="In all" name="total" placeholder="No limit" defaultValue={total} />
        <NumberField label="For one person" name="perPerson" placeholder="No limit" defaultValue={perPerson} />
      </div>
      <Failure error={save.error} />
      <p className="flex items-center justify-between text-faint">
        Now: {running} running, {waiting} waiting
        <Button type="submit" busy={save.isPending} className="text-ink">
          Save the limits
        </Button>
      </p>
    </Form>
  );
}

function PrivateAddresses() {
  const trpc = useTRPC();
  const listed = useQuery(trpc.sandbox.privateAddresses.queryOptions());
  const change = useMutation(
    trpc.sandbox.listPrivateAddress.mutationOptions({
      meta: { inline: true, refreshes: [trpc.sandbox.privateAddresses.queryFilter()] },
    }),
  );
  if (!listed.data) return <Pending query={listed} />;
  return (
    <>
      <EntryList
        label="Private address"
        placeholder="git.internal, 10.0.0.5:3000 or 10.0.0.0/8"
        entries={listed.data}
        onAdd={(entry) => change.mutateAsync({ entry, listed: true })}
        onRemove={(entry) => change.mutate({ entry, listed: false })}
      />
      <Failure error={change.error} />
    </>
  );
}
