// The answer's JSON, or an Error with the server's own words.
async function request(method, url, body) {
  const plain = body === undefined || body instanceof Blob;
  const options = plain ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(url, { method, ...options }).catch(() => {
    throw new Error("the server does not answer; is it still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? response.statusText);
  return answer;
}
