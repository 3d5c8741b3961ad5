import { t } from "@/app/_i18n/t.ts";

/** Rejects with the server's own words and its `status`. Uses XMLHttpRequest because fetch does not report progress. */
export function upload<T>(
  method: string,
  url: string,
  file: Blob,
  onProgress?: (fraction: number) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onerror = () => reject(new Error(t("The upload broke off. Check the connection and try again.")));
    request.onload = () => {
      const { status, responseText } = request;
      if (status === 201) return resolve(JSON.parse(responseText));
      const isOurs = request.getResponseHeader("content-type")?.startsWith("text/plain");
      const message = isOurs ? responseText : t("A proxy in front of Stoa refused the upload ({status}).", { status });
      reject(Object.assign(new Error(message), { status }));
    };
    request.send(file);
  });
}
