"""What git's translations call the few things that no shape gives away, as patterns.

The counts of a commit, a merge's "Merge made by" and all of a push's report but its errors are never translated.
"""

ERROR = (
    r"^(?:fatal|error|Fehler|Schwerwiegend|erreur|errore(?: fatale)?|erro|kesalahan|fel|ödesdigert|hata|onulmaz"
    r"|(?:фатална )?грешка|(?:критическая )?ошибка|błąd|lỗi|(?:致命)?(?:错误|錯誤))\xa0? ?(?:: |：)"
)
NOTHING_TO_COMMIT = "|".join([
    "nothing (?:added )?to commit|no changes added to commit|Aborting commit",
    "nichts zu committen|(?:nichts|keine Änderungen) zum Commit vorgemerkt|Commit aufgrund leerer",
    "rien à valider|aucune modification (?:n'a été )?ajoutée à la validation|Abandon de la validation",
    "nada para hacer commit|no se agregaron cambios al commit|no hay nada agregado|Abortando",
    "nulla di cui eseguire il commit|(?:nessuna modifica aggiunta|aggiunto nulla) al commit|Interrompo il commit",
    "nada a memorizar|adicionado a memória",
    "res (?:afegit )?a cometre|canvis afegits a cometre",
    "нечего коммитить|индекс пуст|Отмена коммита",
    "nic do złożenia|brak zmian dodanych do zapisu",
    "(?:inget|inga ändringar) att checka in|inget köat för incheckning",
    "İşlenecek bir şey yok|İşlemeye eklenen değişiklik yok|işlemeye bir şey eklenmedi",
    "tidak ada (?:yang|perubahan untuk) dikomit",
    "không có (?:gì để chuyển giao|(?:thay đổi nào|gì) được thêm vào)",
    "커밋할 (?:변경 )?사항",
    "无文件要提交|無檔案要提交|沒有要提交的檔案|修改尚未加入提交|提交[为為]空|[终終]止提交",
])  # fmt: skip
NOT_MERGED = "|".join([
    "Already up.to.date|Automatic merge failed|Not committing merge",
    "Bereits aktuell|Automatischer Merge fehlgeschlagen",
    "Déjà à jour|La fusion automatique a échoué",
    "Ya está actualizado|Fusión automática falló",
    "Già aggiornato|Merge automatico fallito",
    "Já está atualizado|Junção automática falhou",
    "Уже актуально|Сбой автоматического слияния",
    "已[经經]是最新的|自[动動]合[并併]失[败敗]",
])  # fmt: skip
FETCHED_FROM = "From|Von|Depuis|Desde|De|Da|Dari|Från|Z|Từ|Из|От|Από το|Şu konumdan:|来自|來自"
# In every other language its name has a space, which no branch's has.
DETACHED_HEAD = "分离头指针"
