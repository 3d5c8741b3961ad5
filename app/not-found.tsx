import Link from "next/link";
import { Standalone } from "./_ui/layout.tsx";

export default function NotFound() {
  return (
    <Standalone title="There is no such page">
      <Link href="/" className="text-center text-accent underline underline-offset-2">
        Back to your sessions
      </Link>
    </Standalone>
  );
}
