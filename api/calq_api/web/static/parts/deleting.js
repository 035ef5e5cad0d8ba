import { remove } from "../api.js";
import { action } from "../dom.js";

export function deleteButton(collection, id, question) {
  async function confirmed() {
    if (!confirm(question)) return;
    await remove(`v1/${collection}/${id}`);
    location.hash = `#/${collection}`;
  }
  return action("Delete", confirmed, "danger");
}
