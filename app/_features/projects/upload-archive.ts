import type { Project } from "@/server/projects/projects.ts";

/** Uses XMLHttpRequest because fetch does not report an upload's progress. */
export function uploadArchive(file: File, onProgress: (fraction: number) => void): Promise<Project> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/archives?name=${encodeURIComponent(file.name)}`);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new Error("The upload broke off. Check the connection and try again."));
    request.onload = () => {
      const isOurs = request.getResponseHeader("content-type")?.startsWith("text/plain");
      if (request.status === 201) resolve(JSON.parse(request.responseText));
      else
        reject(
          new Error(isOurs ? request.responseText : `A proxy in front of Stoa refused the upload (${request.status}).`),
        );
    };
    request.send(file);
  });
}
